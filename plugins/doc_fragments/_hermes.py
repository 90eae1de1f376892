# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

"""Documentation that the Hermes modules share."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  profile:
    description:
      - The name of a profile, whose folder is C(profiles/NAME) below O(hermes_home). V(default) is that folder itself.
      - The profile that the developer chose with C(hermes profile use) plays no part.
    type: str
  hermes_home:
    description:
      - Hermes' folder, or one profile's, absolute or starting with C(~/).
      - The default is E(HERMES_HOME) in the task's environment, else C(~/.hermes).
    type: str
  hermes_python:
    description:
      - The interpreter that Hermes runs on. Its version, and aiohttp, are looked for there.
      - Unset, it is found from the C(hermes) command, or in the places that Hermes' installers use.
    type: str
  _pyyaml:
    description: Private. The action plugin passes the controller's YAML parser.
    type: str
"""
