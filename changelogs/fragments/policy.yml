---
minor_changes:
  - prime_adapter, hermes_adapter - the first agent of an account installs ``~/.local/bin/dkg-fleet``, and the last one's
    ``absent`` removes it. Where that place is taken, linked or read-only, setup goes on without it and warns.
  - prime_adapter, hermes_adapter - the new keys ``store_turns``, ``exclude_paths``, ``recall_from``, ``allow_sharing`` and
    ``allow_messaging``, and for Hermes ``chat_owners``, each with its role variable.
  - All adapter roles - ``dkg_policy`` sets any key of ``dkg.json`` for every agent. A role's own variable wins.
  - prime_health, hermes_health - the new checks ``command``, ``choices`` and ``rejected``. Writes that the node has
    rejected make the status ``degraded``, and ``absent`` says that it keeps them.
  - Health results and the report's rows have ``flags``, with ``paused`` while the developer has paused storing.
security_fixes:
  - prime_transcripts_info - ``include_text`` also masks the account's known secrets, such as its wallet keys and the keys
    in a connected Hermes profile's ``.env``.
