---
all:
  hosts:
    laptop-1:
    laptop-2:
  vars:
    dkg_users: [dev] # the developers' accounts, each reached through become
    dkg_agents: [prime, hermes] # or auto, for whichever an account has
    dkg_knowledge: [knowledge] # the folder beside this file
    dkg_node_cli_version: 10.0.18
    dkg_node_network: testnet # the default is a mainnet
