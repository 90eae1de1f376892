---
minor_changes:
  - All roles - a role is two tasks whatever it does, and prints no ``skipping`` lines. Its arguments are checked by its
    action plugin.
  - All roles and playbooks - a mistyped variable gets a warning with the nearest name, and lists and dictionaries are
    understood after ``-e``.
bugfixes:
  - report, rollout - the gates hold under ``strategy=free``, and a ``--start-at-task`` that would skip the examination
    is refused.
