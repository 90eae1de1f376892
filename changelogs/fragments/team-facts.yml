---
minor_changes:
  - All adapters - the key ``team_graphs``. The agent recalls the facts that members have shared in those graphs, with
    their author and below the developer's own.
  - The tool ``dkg_memory`` takes ``team``, to share a fact or withdraw one's own. So do ``dkg-fleet share`` and
    ``dkg-fleet forget``.
bugfixes:
  - In ``tools-only`` mode, a running session sends the writes that are still queued.
