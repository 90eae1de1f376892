---
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION:
  module: _report
  short_description: Print and write the fleet's report
  version_added: 1.0.0
  author: The dkg.fleet maintainers (!UNKNOWN)
  description:
    - Private to the playbooks C(report) and C(rollout). Runs on the controller, and may change in any release.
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
    dir:
      description: The folder for the report, in which the last one is found.
      type: path
      required: true
    require:
      description: The statuses that pass the gate. Without it, any does.
      type: list
      elements: str
      choices: [failed, unreachable, drifted, degraded, absent, disconnected, idle, ready]
    forbid:
      description: The flags that fail the gate.
      type: list
      elements: str
      choices: [noncompliant, unlisted, outdated, paused, stale]
      default: []
    stale_days:
      description: A host that was not seen for longer is flagged as stale.
      type: float
      default: 14
    merge:
      description: Files, folders or globs of the reports that hosts wrote about themselves.
      type: list
      elements: path
      default: []
    rollout:
      description: Add how each host fared in the rollout.
      type: bool
      default: false

EXAMPLES: |
  - name: Write the report
    dkg.fleet._report:
      dir: dkg-report
    run_once: true

RETURN:
  culprits:
    description: The hosts that fail the run, each with the reason. The task itself does not fail for them.
    returned: success
    type: dict
