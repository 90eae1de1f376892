---
minor_changes:
  - The playbook ``site`` takes a bare account to a working one, in gated batches.
  - The playbook ``offboard`` removes every agent and profile of a leaver, and by choice the memory and the node.
  - prime_health, hermes_health - ``installed_in`` lists the account's folders that have the adapter.
bugfixes:
  - The recipe ``offboard.yml`` no longer succeeds with Hermes still connected, or when no host matched.
  - prime_adapter - warns when the node still presents an old token, and the recipe ``rotate-token.yml`` restarts it.
