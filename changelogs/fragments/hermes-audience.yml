---
security_fixes:
  - hermes_adapter - On a chat platform nobody gets recall, facts, storage or DKG tools, except someone in ``chat_owners``
    in a direct chat. Chat users lose access until they are listed. A scheduled job stores nothing, and one that delivers
    to a chat has no DKG tools. Restart the gateway once every profile is upgraded; a running chat keeps the facts that
    it was shown until ``/new``.
  - hermes_adapter - On a shared gateway each profile goes by its own ``dkg.json``, ``.env`` and release, and no longer by
    the default profile's.
bugfixes:
  - hermes_adapter - A turn from the node's UI is stored once.
  - hermes_adapter - An edit with Hermes' own ``memory`` tool touches that entry's fact and no other.
  - hermes_adapter - Upstream's queued writes that cannot be used are kept as rejected.
  - hermes_adapter - Mode B no longer answers another prompt with the result of an earlier one that had the same ``taskId``.
