---
security_fixes:
  - Masking covers more kinds of secret, among them passwords without a digit, command arguments, webhooks, bare wallet
    keys, recovery phrases and long random values. Turns that are already stored do not change.
