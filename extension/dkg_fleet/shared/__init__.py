"""What setup needs too. Each file is a link to plugins/module_utils/_shared, from where Ansible sends it."""
