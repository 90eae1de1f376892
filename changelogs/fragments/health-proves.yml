---
minor_changes:
  - prime_health, hermes_health - the check ``load`` reports a release that did not load, and the option ``load_release``
    has the installed agent load it once, with no session. The rollout's gate uses it, so a broken release stops at the canary.
  - report - a row says when its agent is not installed on the host.
bugfixes:
  - prime_health, hermes_health - a node whose store is dead, or that lacks the routes of memory, is ``degraded``. A node that
    is too old is named with the version needed.
