---
# What the scenarios share. The tests in tests/collection/test_molecule.py run them.
prerun: false
ansible:
  playbooks:
    create: ../shared/create.yml
    destroy: ../shared/destroy.yml
