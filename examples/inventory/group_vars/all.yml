---
# No agent shares with other nodes, spends TRAC or changes who is in a graph.
dkg_policy:
  allow_direct_publish: false
  allow_context_graph_admin_tools: false
  allow_sharing: false
  allow_messaging: false
