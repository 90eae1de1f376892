---
release_summary: >-
  Claude Code, Codex and Prime Agent 0.10 join Prime Agent and Hermes, and teams can share facts between machines.
  ``site`` takes a bare account to a working one, and ``offboard`` takes it out again. Developers are told what is kept,
  and can pause, export and erase it. Recall stays fast in a large memory, and the report can run a fleet of thousands.
  Playbooks for 1.0.0 keep working, and all that it stored still opens. To upgrade, read the porting guide below and run
  ``dkg.fleet.rollout``.
breaking_changes:
  - If people use Hermes' memory on a chat platform, list them in ``hermes_adapter_chat_owners``. Nobody else gets it any
    more. Restart each gateway after the rollout.
  - Run ``dkg.fleet.report`` before the rollout. A host whose node cannot recall or store, or has rejected writes, used to
    pass and is now ``degraded``, which fails a gate.
  - Turns that 1.0.0 stored keep the secrets that its masker missed. ``dkg-fleet erase`` or ``dkg_memory_archive`` removes
    them.
