---
# meta/argument_specs.yml describes each variable. Each agent's own variables are in its role's defaults.
dkg_adapter_state: present
