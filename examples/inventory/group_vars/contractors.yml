---
# The agent gets the tools, and no conversation is stored.
prime_adapter_memory_mode: tools-only
