---
# A role's own variable wins over dkg_policy. The agent gets the tools, and no conversation is stored.
prime_adapter_memory_mode: tools-only
