"""The memory of an account's agents: all that runs on the developer's machine."""
