---
prime_adapter_import_roots:
  - ~/src
