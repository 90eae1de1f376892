---
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION:
  module: _offboard
  short_description: Record what an offboarding found, and judge the host
  version_added: 1.1.0
  author: The dkg.fleet maintainers (!UNKNOWN)
  description:
    - Private to the C(dkg.fleet.offboard) playbook. Runs on the controller, and may change in any release.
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
      description: The report's folder. The records are in its C(offboarded).
      type: path
      required: true
    account:
      description: The account to record. Without it, fail unless one of them had something, in this run or before.
      type: str
    found:
      description: Whether the account has something to remove.
      type: bool
      default: false

EXAMPLES: |
  - name: Record the account
    dkg.fleet._offboard:
      dir: dkg-report
      account: dev
      found: true
    register: __dkg_offboard

RETURN:
  accounts:
    description: For each account of this run so far, whether it had something to remove.
    returned: with O(account)
    type: dict
