---
bugfixes:
  - >-
    dkg_memory_archive and ``dkg-fleet erase --deep`` - empty the logs in ``node-ui.db`` and keep the file. Deleting it
    reset the counter of asset numbers, and lost the node's subscriptions and memberships.
