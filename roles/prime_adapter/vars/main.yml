---
__prime_adapter_users: "{{ [prime_adapter_users] | flatten }}"
