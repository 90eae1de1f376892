---
major_changes:
  - >-
    A session starts with where its project was left (``session_digest``), a prompt gets how its subject was settled and
    any later change, and a command that fails gets the fix that worked before.
minor_changes:
  - The tool ``memory_get`` returns the whole of what recall or a search has named.
  - The verbs ``dkg-fleet recalled`` and ``dkg-fleet stats`` show what the agents were given, and how often.
breaking_changes:
  - Codex gets a fourth hook, ``PostToolUse``. The developer has to trust it with ``/hooks``.
  - Each line of a ``<recalled-memory>`` block starts with ``id`` and ``date``, and past turns are listed under ``talk``.
