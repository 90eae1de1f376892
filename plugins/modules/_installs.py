#!/usr/bin/python
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _installs
short_description: Private to the playbooks - list the adapters that are installed in any account
version_added: 1.1.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - Private to the playbooks C(report) and C(rollout), and may change in any release.
extends_documentation_fragment:
  - dkg.fleet._common
  - dkg.fleet._common.attributes
  - dkg.fleet._common.read_only
"""

EXAMPLES = r"""
- name: Look in every home
  dkg.fleet._installs:
  become: true
"""

RETURN = r"""
installs:
  description: Each has a C(user), an C(agent) and a C(profile). Null if the homes did not answer in time.
  returned: success
  type: list
  elements: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._setup.installs import find_installs
from ..module_utils._setup.module import COMMON_OPTIONS, Outcome, run


def look(_module: AnsibleModule) -> Outcome:
    return Outcome({"changed": False, "installs": find_installs()})


def main() -> None:
    run(AnsibleModule(COMMON_OPTIONS, supports_check_mode=True), look)


if __name__ == "__main__":
    main()
