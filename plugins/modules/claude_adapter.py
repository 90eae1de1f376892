#!/usr/bin/python
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: claude_adapter
short_description: Connect Claude Code to the machine's DKG node, or take the connection out
version_added: 1.1.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - Installs the C(dkg-fleet) command, writes C(dkg.json), and adds
    hooks to C(~/.claude/settings.json) and a server to C(~/.claude.json), all in one module run.
  - Takes Claude Code's own lock on C(~/.claude.json), and makes no copy of that file, which holds credentials.
extends_documentation_fragment:
  - dkg.fleet._common
  - dkg.fleet._common.attributes
  - dkg.fleet._common.converges
  - dkg.fleet._agents.claude_adapter
notes:
  - The module grants no permission and no trust. Those are the developer's to give.
seealso:
  - module: dkg.fleet.dkg_adapter
  - module: dkg.fleet.claude_health
"""

EXAMPLES = r"""
- name: Connect Claude Code, and offer it every tool whose guard is open
  dkg.fleet.claude_adapter:
    config:
      mcp_tools: all

- name: Take it all out again
  dkg.fleet.claude_adapter:
    state: absent
"""

RETURN = r"""
status:
  description: V(degraded) is installed, but kept from working by something that a warning names.
  returned: success
  type: str
  choices: [configured, degraded, disconnected, absent]
user:
  description: The account that was acted for.
  returned: success
  type: str
steps:
  description: What was done, or in check mode would be. For people to read; the wording may change.
  returned: success, or a failure after the first step
  type: list
  elements: str
restore:
  description: How our entries were taken out. V(backup-file) is the fallback for a file that no longer parses.
  returned: success
  type: str
  choices: [surgical, backup-file, noop]
displaced:
  description: Always empty, since nothing of the developer's is replaced.
  returned: success
  type: list
  elements: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._agents.modules import adapter_spec, converge
from ..module_utils._setup.module import run


def main() -> None:
    run(AnsibleModule(adapter_spec("claude"), supports_check_mode=True), lambda module: converge(module, "claude"))


if __name__ == "__main__":
    main()
