---
# Hosts in every condition: the report names each, and a rollout stops at its failing canary.
scenario:
  test_sequence: [create, converge, side_effect, destroy]
