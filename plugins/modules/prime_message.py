#!/usr/bin/python
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: prime_message
short_description: Send a prompt to a live Prime Agent session and return the answer
version_added: 1.0.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - An end-to-end smoke test. The prompt goes straight to the session's bridge, and the developer sees it there.
  - It is sent once, and never again by itself.
extends_documentation_fragment:
  - dkg.fleet._common
  - dkg.fleet._common.attributes
  - dkg.fleet._agents.prime
attributes:
  check_mode:
    support: full
    details: Names the session and sends nothing.
  diff_mode:
    support: none
  idempotent:
    support: none
    details: Each run is a new turn.
options:
  text:
    description: The prompt, of up to 900,000 bytes. It is kept out of the target's log.
    type: str
    required: true
  session_id:
    description: The session to ask. If it is not live, the module fails. The default is the node's choice.
    type: str
  timeout:
    description: Seconds to wait for the whole answer. The turn is not stopped when they run out.
    type: float
    default: 120
seealso:
  - module: dkg.fleet.prime_health
"""

EXAMPLES = r"""
- name: See that a prompt gets an answer
  dkg.fleet.prime_message:
    text: Reply with the one word pong.
  register: answer
"""

RETURN = r"""
text:
  description: The answer. After a failure, as much of it as came.
  returned: when a session was found
  type: str
session_id:
  description: The session that was asked.
  returned: when a session was found
  type: str
correlation_id:
  description: The id under which the turn ran; null if nothing was sent.
  returned: when a session was found
  type: str
code:
  description: The bridge's name for the failure.
  returned: when the bridge gave one
  type: str
  sample: PRIME_AGENT_TURN_ABORTED
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._agents.prime.bridge import send
from ..module_utils._agents.prime.layout import PrimeLayout
from ..module_utils._setup.account import Account
from ..module_utils._setup.module import COMMON_OPTIONS, Outcome, run, unpack

ARGUMENT_SPEC = {
    **COMMON_OPTIONS,
    "agent_dir": {"type": "str"},
    "text": {"type": "str", "required": True, "no_log": True},
    "session_id": {"type": "str"},
    "timeout": {"type": "float", "default": 120},
}


def ask(module: AnsibleModule) -> Outcome:
    params = module.params
    return send(
        PrimeLayout.find(Account.current(params["user"]), params["agent_dir"]),
        unpack(params["text"]),
        session_id=params["session_id"],
        timeout=params["timeout"],
        check_mode=module.check_mode,
    )


def main() -> None:
    run(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), ask)


if __name__ == "__main__":
    main()
