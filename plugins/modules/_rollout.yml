---
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION:
  module: _rollout
  short_description: Check a rollout's variables, and line up the hosts that are online
  version_added: 1.0.0
  author: The dkg.fleet maintainers (!UNKNOWN)
  description:
    - Private to the C(dkg.fleet.rollout) playbook. Runs on the controller, and may change in any release.
  extends_documentation_fragment:
    - dkg.fleet._common.attributes
  attributes:
    check_mode:
      support: full
    diff_mode:
      support: none
    idempotent:
      support: full
  options:
    batches:
      description: The sizes of the batches, as counts or percentages. The last one repeats.
      type: list
      elements: raw
      default: [1, 10%, 25%, 100%]
    max_fail_percentage:
      description: The share of a batch's online hosts that may fail the gate.
      type: float
      default: 0
    require:
      description: The statuses that pass the gate.
      type: list
      elements: str
      choices: [ready, idle, degraded, drifted, disconnected, absent]
    forbid:
      description: The flags that fail the gate.
      type: list
      elements: str
      choices: [noncompliant, unlisted, outdated, paused, stale]
      default: []

EXAMPLES: |
  - name: Plan the rollout
    dkg.fleet._rollout:
      batches: [1, 100%]
    run_once: true
    register: __dkg_rollout

RETURN:
  online:
    description: The hosts that answered.
    returned: success
    type: list
  canaries:
    description: The size of the first batch.
    returned: success
    type: int
  batches:
    description: The sizes of the later batches.
    returned: success
    type: list
