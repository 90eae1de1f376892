---
# meta/argument_specs.yml describes each variable. Null leaves the choice to the host.
dkg_node_state: started
dkg_node_users: []
dkg_node_dkg_home: null
dkg_node_timeout: 60

# The account's service manager
dkg_node_service: true
dkg_node_linger: false

# The config
dkg_node_network: null
dkg_node_port: null
dkg_node_user_ports: {}
dkg_node_public_name: null
dkg_node_auto_update: null

# Testnet only
dkg_node_fund: true
dkg_node_faucet_url: https://euphoria.origin-trail.network/faucet/fund

# The dkg command
dkg_node_cli_version: null
dkg_node_bin_dirs: []

# The identity's backup. Paths are on the controller.
dkg_node_backup_recipients: []
dkg_node_backup_dir: ~/dkg-backups
dkg_node_restore_key: null
dkg_node_restore_passphrase: null
dkg_node_restore_from: null
