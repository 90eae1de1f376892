# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

"""Documentation that the node's modules share."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  dkg_home:
    description:
      - The node's folder, absolute or starting with C(~/).
      - The default is E(DKG_HOME) in the task's environment, else C(~/.dkg).
    type: str
"""

    COMMANDS = r"""
options:
  bin_dirs:
    description: Folders to search for C(dkg), C(node) and C(npm), after C(~/.local/bin) and before the task's E(PATH).
    type: list
    elements: str
    default: []
"""
