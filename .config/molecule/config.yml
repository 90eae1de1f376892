---
# What the scenarios share. The tests in tests/collection/test_molecule.py run them.
prerun: false
ansible:
  playbooks:
    create: ../common/create.yml
    destroy: ../common/destroy.yml
