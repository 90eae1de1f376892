---
minor_changes:
  - The variable ``dkg_users`` lists the accounts for every role and playbook. A role's own list wins.
breaking_changes:
  - >-
    offboard - it acts on every account in ``dkg_users`` and in the roles' own lists, and on the login account only if there
    is no list. For the old behaviour, name the login account, as in ``dkg_offboard_users: ["{{ ansible_user }}"]``.
  - >-
    offboard - it fails if something is still connected afterwards, or if it finds nothing to remove and
    ``dkg_report_dir`` has no record of an earlier offboarding of those accounts.
