---
# `-e` gives a list as text with commas, and a dictionary as JSON.
__prime_adapter_users: >-
  {{ prime_adapter_users.split(',') | map('trim') | select
     if prime_adapter_users is string else prime_adapter_users or [] }}

__prime_adapter_config: >-
  {{ lookup('ansible.builtin.template', __prime_adapter_template) | from_json
     | combine(prime_adapter_config | from_yaml if prime_adapter_config is string else prime_adapter_config) }}
# The user's folders come first, or the role's own dkg.json.j2 would win over one of that name.
__prime_adapter_template: >-
  {{ query('ansible.builtin.first_found', prime_adapter_config_template, skip=true,
           paths=[playbook_dir ~ '/templates', playbook_dir, 'templates' | realpath, '.' | realpath])
     | first | default(prime_adapter_config_template)
     if prime_adapter_config_template else 'dkg.json.j2' }}
