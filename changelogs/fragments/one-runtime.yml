---
minor_changes:
  - All roles - each has a tag of its own name, for ``--tags`` and ``--skip-tags``, and a README with its variables.
  - The modules that are private to the playbooks no longer appear in ``ansible-doc -l``.
security_fixes:
  - hermes_adapter - Hermes masks a turn by the same rules as Prime Agent before it is stored. It used to store some
    secrets, such as a wallet's private key, that Prime Agent masked. Turns that are already stored do not change.
