---
breaking_changes:
  - >-
    dkg_node role - the node runs as a service by default, and one that was started with ``dkg start`` is restarted
    under it once. To keep the old behaviour, set ``dkg_node_service: false``. A service stops when its account logs
    out, so on a host where nobody stays logged in, set ``dkg_node_linger: true``.
minor_changes:
  - >-
    dkg_node - a node that has ``DKG_WALLETS_PASSPHRASE``, that a container, a terminal or another service runs, or
    whose ``dkg`` command is not found, is left outside the service with a warning.
