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

    CONVERGES = r"""
options: {}
attributes:
  check_mode:
    support: full
  diff_mode:
    support: full
    details: Shows our own keys only, and never a token or a key.
  idempotent:
    support: full
notes:
  - Every other byte of an agent's settings stays. A file that is unsafe to edit is refused before any write.
  - A node that is down, or a missing token, gives a warning and never a failure. The next run completes the job.
"""

    PAYLOAD = r"""
options:
  _payload:
    description: Private. The action plugin passes the release.
    type: str
"""
