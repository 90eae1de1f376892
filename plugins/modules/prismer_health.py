#!/usr/bin/python
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: prismer_health
short_description: See whether a Prismer Mode B server is listening
version_added: 1.0.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - Asks for C(/health) once. An unhealthy server is a result and not a failure, so that a play can fall back.
  - Healthy means listening. Only a dispatch shows that the server works.
extends_documentation_fragment:
  - dkg.fleet._common
  - dkg.fleet._common.attributes
  - dkg.fleet._prismer
attributes:
  check_mode:
    support: full
  diff_mode:
    support: none
  idempotent:
    support: full
options:
  timeout:
    description: Seconds to wait for the answer.
    type: float
    default: 2
seealso:
  - module: dkg.fleet.prismer_dispatch
"""

EXAMPLES = r"""
- name: Probe the Mode B server
  dkg.fleet.prismer_health:
  register: mode_b

- name: Say why it cannot be used
  ansible.builtin.debug:
    var: mode_b.reason
  when: not mode_b.healthy
"""

RETURN = r"""
healthy:
  description: Whether the server answered with any 2xx status.
  returned: success
  type: bool
reason:
  description:
    - Null when healthy.
    - Otherwise C(loopback_<status>), C(not_found:refused), C(not_found:timeout) or C(not_found:<cause>).
  returned: success
  type: str
  sample: not_found:refused
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._prismer.client import DEFAULT_URL, checked_url, probe
from ..module_utils._setup.account import Account
from ..module_utils._setup.module import COMMON_OPTIONS, Outcome, run

ARGUMENT_SPEC = {
    **COMMON_OPTIONS,
    "url": {"type": "str", "default": DEFAULT_URL},
    "timeout": {"type": "float", "default": 2},
}


def ask(module: AnsibleModule) -> Outcome:
    params = module.params
    Account.current(params["user"])
    return probe(checked_url(params["url"]), timeout=params["timeout"])


def main() -> None:
    run(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), ask)


if __name__ == "__main__":
    main()
