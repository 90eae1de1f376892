---
__dkg_node_users: "{{ [dkg_node_users] | flatten }}"
