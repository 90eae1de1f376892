---
# Several accounts on one host. It needs root, and runs inside host.sh.
ansible:
  executor:
    args:
      ansible_playbook: ["--inventory=${ACCOUNTS_INVENTORY}"]
scenario:
  test_sequence: [converge, idempotence, verify]
