---
# Real pi on one host recalls what real Hermes has shared on another.
scenario:
  test_sequence: [create, converge, verify, destroy]
