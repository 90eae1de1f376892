---
__hermes_adapter_users: "{{ lookup('dkg.fleet._derive', 'users', 'hermes_adapter') }}"
__hermes_adapter_profiles: "{{ lookup('dkg.fleet._derive', 'profiles', 'hermes_adapter') }}"
__hermes_adapter_pairs: "{{ __hermes_adapter_users | product(__hermes_adapter_profiles) }}"
