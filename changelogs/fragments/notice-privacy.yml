---
minor_changes:
  - >-
    Where a session has no place for the notice of what is kept (Prime Agent 0.10, Hermes outside a terminal,
    ``prime-agent -p``, ``claude -p``, ``codex exec``), it is raised once as a desktop notification on Linux, macOS and
    WSL2. It stays due for the next session that can show it, or the next ``dkg-fleet`` in a terminal.
security_fixes:
  - >-
    Git stages nothing of memory, since the store's folder has its own ``.gitignore``. Take a ``dkg-unsent/`` or an index
    that is already tracked out with ``git rm -r --cached``.
  - >-
    If a backup of an agent's settings lies in a git repository, it is listed in that repository's ``.git/info/exclude``.
  - >-
    Mode B's stored results are masked, erased with their turns, and deleted after seven days or ``retention_days``
    although no further task comes. During a pause, in an excluded folder or with ``store_turns: false`` no answer is
    stored, and a repeated task gets ``result_not_kept``.
  - A password, token or key is masked after its word in about thirty languages besides English.
  - The skill saves no fact from a Prime Agent 0.8 session under ``--no-session``.
  - A triple whose subject, predicate or linked object holds a credential is refused.
bugfixes:
  - Masking leaves "Das Passwort ist falsch" and "Le mot de passe est obligatoire" as they are.
