---
galaxy_info:
  author: The dkg.fleet maintainers
  description: Connect an account's agents to the machine's DKG node.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies: []
