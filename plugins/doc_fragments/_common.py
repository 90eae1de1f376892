# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

"""Documentation that the modules share."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  user:
    description:
      - The account that the task is meant to run as. If it runs as any other, the module refuses.
      - This does not switch accounts; use C(become_user) for that.
    type: str
  _host:
    description: Private. The action plugin passes the host's name, for warnings.
    type: str
requirements:
  - Python 3.9 or later, on Linux, macOS or WSL2
"""

    ATTRIBUTES = r"""
options: {}
attributes:
  check_mode:
    description: Can run in C(check_mode) and predict the change without modifying the target.
  diff_mode:
    description: Returns details on what has changed, or would in C(check_mode), when in diff mode.
  idempotent:
    description: When run twice in a row with the same arguments, the second run reports no change.
"""

    READ_ONLY = r"""
options: {}
attributes:
  check_mode:
    support: full
  diff_mode:
    support: N/A
  idempotent:
    support: full
"""

    PRIME = r"""
options:
  agent_dir:
    description:
      - Prime Agent's folder, absolute or starting with C(~/).
      - The default is E(PRIME_AGENT_CODING_AGENT_DIR) in the task's environment, else C(~/.prime/agent).
    type: str
"""

    HEALTH = r"""
options:
  timeout:
    description: Seconds for all the probes together; they run side by side.
    type: float
    default: 10
  require:
    description: The statuses that pass. Without it, the module reports and does not fail.
    type: list
    elements: str
    choices: [ready, idle, degraded, drifted, disconnected, absent]
  _aim:
    description: Private. The action plugin passes the controller's release and the inventory's policy.
    type: dict
    default: {}
"""

    LOAD = r"""
options:
  load_release:
    description:
      - Where the agent is installed, have it load the release once, with no session, model call or stored turn.
      - A failure is noted in the release's folder, and the status is V(degraded) until it loads or is replaced.
      - It takes a few seconds, at most 90, beyond O(timeout). Check mode leaves it out.
    type: bool
    default: false
    version_added: 1.1.0
"""
