# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

"""Documentation that the modules for Prime Agent's past sessions share."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  session_dir:
    description:
      - The folder of the transcripts, absolute or starting with C(~/).
      - The default is E(PRIME_AGENT_SESSION_DIR) or E(PRIME_AGENT_CODING_AGENT_SESSION_DIR) in the task's environment,
        else C(sessionDir) in the agent's C(settings.json), else C(sessions) in the agent's folder.
      - C(sessions-archive) and the folders of older releases are read as well.
    type: str
  since:
    description:
      - Leave out what is older than this date or time, such as V(2026-11-01) or V(2026-11-01T09:30:00+01:00).
      - Without a zone, it is in UTC.
    type: str
  cwd:
    description: Only the sessions that were started in this folder or below it. Absolute, or starting with C(~/).
    type: str
notes:
  - Only the branch that the agent would resume counts, not those that the developer abandoned.
  - A damaged file or line, an unknown entry type or format version, and a line of more than 8 MiB are skipped, with
    one warning for all.
"""
