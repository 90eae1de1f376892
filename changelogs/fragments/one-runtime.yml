---
minor_changes:
  - All roles - each has a tag of its own name, for ``--tags`` and ``--skip-tags``, and a README with its variables.
  - hermes_adapter, hermes_health - the target needs no YAML or ``.env`` parser, so both work on any Python 3.9 or later
    and with Hermes uninstalled.
  - The modules that are private to the playbooks no longer appear in ``ansible-doc -l``.
security_fixes:
  - hermes_adapter - Hermes masks a turn by the same rules as Prime Agent before it is stored. It used to store some
    secrets, such as a wallet's private key, that Prime Agent masked. Turns that are already stored do not change.
