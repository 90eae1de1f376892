---
# meta/argument_specs.yml describes each variable. Null leaves the choice to the host.
dkg_node_state: started
dkg_node_users: []
dkg_node_dkg_home: null
dkg_node_timeout: 60

# The config of a new node
dkg_node_network: null
dkg_node_port: null
dkg_node_user_ports: {}
dkg_node_public_name: null

# Testnet only
dkg_node_fund: true
dkg_node_faucet_url: https://euphoria.origin-trail.network/faucet/fund

# The dkg command
dkg_node_cli_version: null
dkg_node_bin_dirs: []
