---
argument_specs:
  main:
    short_description: Install, run and back up the machine's DKG node
    description:
      - Runs M(dkg.fleet.dkg_node) once for each account, and M(dkg.fleet.dkg_node_backup) if it is asked for.
      - Sets C(dkg_node_result), a list with the module's result for each account.
    options:
      dkg_node_state:
        description: V(configured) only makes sure of a config. V(absent) removes all but the DKG home.
        type: str
        choices: [configured, started, restarted, stopped, absent]
        default: started
      dkg_node_users:
        description:
          The accounts to act for, each through C(become). Empty means C(dkg_users), or without that the account that
          the task runs as.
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
      dkg_node_service:
        description: Run the node under the account's service manager, so that it survives a crash and a reboot.
        type: bool
        default: true
      dkg_node_linger:
        description: With the service under systemd, keep the node running while nobody is logged in.
        type: bool
        default: false
      dkg_node_network:
        description: The network of a new node, V(mainnet-gnosis), V(mainnet-base) or V(testnet). Unset, the first.
        type: str
      dkg_node_port:
        description: The API port. Unset, V(9200) for a new node.
        type: int
      dkg_node_user_ports:
        description: Ports by account name, in place of O(dkg_node_port), since nodes on one host cannot share one.
        type: dict
        default: {}
      dkg_node_public_name:
        description: The name that the node announces. Unset, a new node gets one that says nothing of the host.
        type: str
      dkg_node_auto_update:
        description: Whether the node updates itself. Unset, a new node does, unless O(dkg_node_cli_version) is set.
        type: bool
      dkg_node_fund:
        description: Have the faucet fund each wallet of a started testnet node once.
        type: bool
        default: true
      dkg_node_faucet_url:
        description: Where to ask for funds.
        type: str
        default: https://euphoria.origin-trail.network/faucet/fund
      dkg_node_cli_version:
        description: An exact version of the C(dkg) command, to install in C(~/.local) and run. Unset, none is installed.
        type: str
      dkg_node_bin_dirs:
        description: Folders to search for C(dkg), C(node) and C(npm), after C(~/.local/bin) and before E(PATH).
        type: list
        elements: str
        default: []
      dkg_node_backup_recipients:
        description: PEM certificates to encrypt the node's keys to. Empty means no backup.
        type: list
        elements: str
        default: []
      dkg_node_backup_dir:
        description: On the controller. It gets a folder for each host, and in that one for each listed account.
        type: str
        default: ~/dkg-backups
      dkg_node_restore_key:
        description: A recipient's private key, as a file on the controller. If set, the node's keys are restored first.
        type: str
      dkg_node_restore_passphrase:
        description: Of O(dkg_node_restore_key), if it has one.
        type: str
        no_log: true
      dkg_node_restore_from:
        description: The backup, or its folder. Unset, the account's own folder in O(dkg_node_backup_dir).
        type: str
