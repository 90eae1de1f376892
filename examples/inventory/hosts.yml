---
# ansible-playbook dkg.fleet.prime -i examples/inventory --ask-vault-pass
all:
  children:
    engineering:
      hosts:
        laptop-1:
        laptop-2:
    contractors:
      hosts:
        laptop-3:
