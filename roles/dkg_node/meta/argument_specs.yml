---
argument_specs:
  main:
    short_description: Configure, start and stop the machine's DKG node
    description:
      - Runs M(dkg.fleet.dkg_node) once for each account.
      - Sets C(dkg_node_result), a list with the module's result for each account.
    options:
      dkg_node_state:
        description: V(configured) only makes sure of a config. V(stopped) writes none.
        type: str
        choices: [configured, started, stopped]
        default: started
      dkg_node_users:
        description: The accounts to act for, each through C(become). Empty means the account that the task runs as.
        type: list
        elements: str
        default: []
      dkg_node_dkg_home:
        description: The node's folder. Unset, E(DKG_HOME), else C(~/.dkg).
        type: str
      dkg_node_timeout:
        description: Seconds to wait for the node to answer, or to end.
        type: float
        default: 60
      dkg_node_network:
        description: The network of a new node, V(mainnet-gnosis), V(mainnet-base) or V(testnet). Unset, the first.
        type: str
      dkg_node_port:
        description: The API port of a new node. Unset, V(9200).
        type: int
      dkg_node_user_ports:
        description: Ports by account name, in place of O(dkg_node_port), since nodes on one host cannot share one.
        type: dict
        default: {}
      dkg_node_public_name:
        description: The name that a new node announces to the network. Unset, one that says nothing of the host.
        type: str
      dkg_node_fund:
        description: Have the faucet fund each wallet of a started testnet node once.
        type: bool
        default: true
      dkg_node_faucet_url:
        description: Where to ask for funds.
        type: str
        default: https://euphoria.origin-trail.network/faucet/fund
      dkg_node_cli_version:
        description: An exact version of the C(dkg) command, for npm to install in C(~/.local). Unset, none is.
        type: str
      dkg_node_bin_dirs:
        description: Folders to search for C(dkg), C(node) and C(npm), after C(~/.local/bin) and before E(PATH).
        type: list
        elements: str
        default: []
