#!/usr/bin/python
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: prismer_dispatch
short_description: Hand a task to a Prismer Mode B server and return the result
version_added: 1.0.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - The agent calls its model and may run tools, so a dispatch is a change.
  - It is sent once, and never again by itself. A result whose C(ok) is false fails the task.
extends_documentation_fragment:
  - dkg.fleet._common
  - dkg.fleet._common.attributes
  - dkg.fleet._prismer
attributes:
  check_mode:
    support: full
    details: Checks the options, sends nothing, and reports no change.
  diff_mode:
    support: none
  idempotent:
    support: none
    details: Each run is sent. It is up to the server to recognise a task and step that it has seen.
options:
  task_id:
    description: The task's id. The steps of one task share a session.
    type: str
    required: true
  capability:
    description: The kind of work that is asked for.
    type: str
    default: llm
  prompt:
    description: What the agent is to do. It is kept out of the target's log.
    type: str
    required: true
  step_idx:
    description: The number of this step within the task.
    type: int
  deadline_at:
    description: When the server should give up, in Unix milliseconds. It does not change O(timeout).
    type: int
  metadata:
    description:
      - Anything else for the server. It is kept out of the target's log.
      - Together with O(prompt), it may take up to 1,000,000 bytes.
    type: dict
  timeout:
    description: Seconds to wait for the whole result. The task is not stopped when they run out.
    type: float
    default: 30
seealso:
  - module: dkg.fleet.prismer_health
"""

EXAMPLES = r"""
- name: See that a task gets an answer
  dkg.fleet.prismer_dispatch:
    task_id: smoke-{{ now().timestamp() | int }}
    prompt: Reply with the one word pong.
  register: answer

- name: Run one step of a longer task, for two minutes at most
  dkg.fleet.prismer_dispatch:
    task_id: release-notes-1.4
    step_idx: 0
    capability: code
    prompt: List the changes since the last tag.
    metadata:
      ticket: OPS-12
    deadline_at: "{{ ((now().timestamp() + 120) * 1000) | int }}"
    timeout: 125
"""

RETURN = r"""
output:
  description: The agent's answer.
  returned: unless the options were refused
  type: str
artifacts:
  description: The files that the task made, each with C(path), C(bytes) and perhaps C(mime).
  returned: unless the options were refused
  type: list
  elements: dict
metadata:
  description: What the server says about the run, such as the session and the tokens used.
  returned: unless the options were refused
  type: dict
error:
  description:
    - The server's own error, unchanged.
    - Otherwise C(mode_b_<status>:<detail>), C(mode_b_invalid_response:<cause>) or C(mode_b_network:<cause>).
  returned: when the dispatch failed
  type: str
  sample: mode_b_network:refused
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._prismer.client import DEFAULT_URL, checked_url, dispatch
from ..module_utils._setup.account import Account
from ..module_utils._setup.module import COMMON_OPTIONS, Outcome, run, unpack

ARGUMENT_SPEC = {
    **COMMON_OPTIONS,
    "url": {"type": "str", "default": DEFAULT_URL},
    "task_id": {"type": "str", "required": True},
    "capability": {"type": "str", "default": "llm"},
    "prompt": {"type": "str", "required": True, "no_log": True},
    "step_idx": {"type": "int"},
    "deadline_at": {"type": "int"},
    "metadata": {"type": "dict", "no_log": True},
    "timeout": {"type": "float", "default": 30},
}


def send(module: AnsibleModule) -> Outcome:
    params = module.params
    Account.current(params["user"])
    task = {
        "taskId": params["task_id"],
        "capability": params["capability"],
        "prompt": unpack(params["prompt"]),
        "stepIdx": params["step_idx"],
        "deadlineAt": params["deadline_at"],
        "metadata": params["metadata"] and unpack(params["metadata"]["packed"]),
    }
    return dispatch(checked_url(params["url"]), task, timeout=params["timeout"], check_mode=module.check_mode)


def main() -> None:
    run(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), send)


if __name__ == "__main__":
    main()
