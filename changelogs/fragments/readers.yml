---
major_changes:
  - >-
    A turn also keeps its commands, exit codes, error lines, changed paths and branch, and which failure was fixed by what.
    That stays in the store, and no node gets it. ``store_work: false`` keeps the talk alone.
  - >-
    ``dkg-fleet import --history`` and the key ``import_history`` import the past sessions of Prime Agent, Hermes, Claude
    Code and Codex.
minor_changes:
  - The health check ``transcripts`` is new, and ``switches`` knows more of an administrator's policies.
breaking_changes:
  - >-
    Codex with hooks that the developer has not trusted is ``degraded``, and no longer ``idle``. A rollout's gate still
    passes. Have the developer type ``/hooks``, or set ``codex_adapter_memory_mode: tools-only``.
  - >-
    Where the developer's hooks for Codex are in ``config.toml`` alone, ours move there from ``hooks.json``, which ends
    Codex's warning at each start. The developer has to trust them again with ``/hooks``.
bugfixes:
  - >-
    A turn is read from the agent's transcript. It has the last answer after another hook, a goal or a background agent,
    and the request that was interrupted. An editor's selection, a blocked prompt and an agent's own ``claude -p`` are not
    stored as the developer's words, and an answer may come after any time.
  - An exclusion also holds for a turn in which any agent edits a file in that folder, or runs a command there.
  - The MCP server does not answer a call that was cancelled.
