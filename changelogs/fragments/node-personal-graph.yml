---
security_fixes:
  - >-
    dkg_node and every adapter - create the personal graph with ``private: true``, before anything else touches it.
    Earlier releases created it so that the node announced it to the network, with the wallet's address. No turn or fact
    was sent.
bugfixes:
  - >-
    A graph that the node does not have yet reads as empty. On nodes that answer 503 for it, the first fact stayed
    queued, and health blamed the store.
known_issues:
  - >-
    A personal graph that an earlier release created cannot be made private, and what was announced cannot be withdrawn.
    The source of node 10.0.0-rc.10 repeats the announcement only until the node is restarted, so run once with
    ``dkg_node_state: restarted``. That is not confirmed for later nodes.
