---
# `-e` gives a list as text with commas.
__dkg_node_users: >-
  {{ dkg_node_users.split(',') | map('trim') | select
     if dkg_node_users is string else dkg_node_users or [] }}
