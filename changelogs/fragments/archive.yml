---
minor_changes:
  - dkg-fleet - the verbs ``export``, ``import`` and ``erase``, which the module ``dkg_memory_archive`` offers too, and
    ``log``, which shows each use of them.
  - prime_adapter, hermes_adapter - the new key ``retention_days``. Older turns are never recalled or imported.
  - prime_health, hermes_health - the new check ``memory`` fails when the node has lost memory or an erase is unfinished.
  - prime_transcripts_info - returning text is entered in the developer's log, except in check mode.
