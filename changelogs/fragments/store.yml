---
major_changes:
  - >-
    Memory is in one SQLite store for each account, and the node is a replica that a background worker keeps. Recall,
    the memory tools and every verb work while the node is down, and a node that was reset is filled again. The upgrade
    takes in the node's memory, the index and the queues.
  - >-
    With ``use_node: false``, memory works with no node and no Node.js, and ``site`` installs none.
  - >-
    ``forget``, ``erase`` and ``retention_days`` delete the text from the store at once, and from the node when it
    answers. Retention goes by a turn's true date, and needs no playbook run.
minor_changes:
  - "``dkg-fleet sync`` brings the node's copy up to date. The health check ``store`` is new."
  - >-
    prime_history - needs no running node, and keeps a turn's true date. Run it once more to correct the dates of turns
    that an earlier release imported.
breaking_changes:
  - >-
    An import leaves out what was erased in that account. To bring it back, give ``dkg-fleet import`` the option
    ``--erased``, or dkg_memory_archive ``erased: true``.
  - >-
    A fact that was forgotten or removed is in no later export, and ``erase --forgotten`` counts nothing, since it is
    deleted already. Export before you forget what you may want back.
  - >-
    An erase no longer fails while the node is down. The task warns, and ``queued`` says how much the node is still to
    drop. For the old behaviour, add ``failed_when: result.queued > 0``.
  - >-
    ``state: absent`` for the last agent leaves ``~/.local/share/dkg-fleet/store`` if it holds memory. Erase that with
    ``dkg_offboard_memory: absent``, or delete the folder.
  - >-
    Agents of one account that use different nodes recall each other's turns and facts. To keep them apart, set
    ``recall_from: profile`` and give each a ``memory_assertion`` of its own.
  - >-
    A Python whose SQLite lacks FTS5 stores no turn. It used to store them and recall nothing. Install a Python that has
    FTS5 where the health check ``recall`` fails.
  - >-
    A write that the node refuses stays in the store, and there are no ``*.rejected`` files to rename. Run
    ``dkg-fleet sync`` to send it again.
