---
# The life of Hermes' adapter on one host.
scenario:
  test_sequence: [create, check, verify untouched.yml, converge, idempotence, verify, side_effect, destroy]
