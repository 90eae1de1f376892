---
all:
  hosts:
    laptop-1:
    laptop-2:
  vars:
    dkg_agents: [prime, hermes]
    dkg_node_cli_version: 10.0.18
    dkg_node_network: testnet # the default is a mainnet
    dkg_node_service: true
    # No agent shares with other nodes, spends TRAC or changes who is in a graph.
    dkg_policy:
      allow_direct_publish: false
      allow_context_graph_admin_tools: false
      allow_sharing: false
      allow_messaging: false
