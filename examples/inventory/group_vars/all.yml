---
# For every agent. The guards need no line here: they are closed unless you open them.
dkg_policy:
  exclude_paths: [~/clients/*]
