---
bugfixes:
  - >-
    dkg_node_backup - fails instead of saving keys that are missing, empty or cut short, and saves again when a stored
    backup no longer matches its checksum. Backups of 1.1.0 have none, so the first run adds one more; they still open.
  - >-
    dkg_node_backup - a restore takes the newest backup that is whole, warns of each that it passed over, and replaces
    an empty key file. It also warns that keys alone do not restore the counter of asset numbers.
