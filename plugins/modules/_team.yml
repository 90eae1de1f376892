---
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION:
  module: _team
  short_description: Plan the next step towards dkg_teams
  version_added: 1.1.0
  author: The dkg.fleet maintainers (!UNKNOWN)
  description:
    - Private to the C(dkg.fleet.team) playbook. Runs on the controller, and may change in any release.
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
    begin:
      description: Start from the inventory, and not from the last step's results.
      type: bool
      default: false

EXAMPLES: |
  - name: Plan the first step
    dkg.fleet._team:
      begin: true
    run_once: true
    register: __dkg_team

RETURN:
  hosts:
    description: The hosts that the teams concern.
    returned: success
    type: list
  calls:
    description: For each host, the module runs of the next step. Empty once the run is over.
    returned: success
    type: dict
  teams:
    description: How each team stands.
    returned: once the run is over
    type: list
  failures:
    description: For each host that failed, why.
    returned: once the run is over
    type: dict
