#!/usr/bin/python
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: prime_history
short_description: Store Prime Agent's past turns in the developer's memory
version_added: 1.0.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - Stores each past prompt with its answer and its true date, where recall finds it, as the adapter's hooks would have.
    The text goes from the transcript to the account's store, and never to the controller.
  - A turn that memory has already, from the hooks, the node's UI, a fork or an earlier run, is not stored again. So a
    run that was interrupted is finished by the next.
  - Obvious credentials are masked. Thinking and the transcripts of sub-agents are left out.
  - For every agent at once, set the key C(import_history) in M(dkg.fleet.dkg_adapter).
extends_documentation_fragment:
  - dkg.fleet._common
  - dkg.fleet._common.attributes
  - dkg.fleet._common.payload
  - dkg.fleet._agents.prime
  - dkg.fleet._transcripts
attributes:
  check_mode:
    support: full
    details: Counts exactly.
  diff_mode:
    support: none
    details: A diff would show the conversations.
  idempotent:
    support: full
options:
  _config:
    description: Private. The role passes its config, which a dry run has not written yet.
    type: str
notes:
  - The node need not be running. It gets the turns in the background.
  - Removing the adapter leaves the turns in memory. M(dkg.fleet.dkg_memory_archive) erases them, and no later run
    brings those back, nor any that are past C(retention_days).
seealso:
  - module: dkg.fleet.prime_transcripts_info
"""

EXAMPLES = r"""
- name: Count what an import of one project's recent turns would store
  dkg.fleet.prime_history:
    cwd: /home/dev/project
    since: "2026-11-01"
  check_mode: true

- name: Let memory start full
  dkg.fleet.prime_history:
"""

RETURN = r"""
imported:
  description: How many turns were stored, or would be. One that forks repeat counts once.
  returned: success
  type: int
already_present:
  description: How many of the selected turns memory had already.
  returned: success
  type: int
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._agents.prime.transcripts import SELECTION_OPTIONS, ask_about_sessions
from ..module_utils._setup.module import COMMON_OPTIONS, PAYLOAD_OPTION, Outcome, run, unpack

ARGUMENT_SPEC = {**COMMON_OPTIONS, **PAYLOAD_OPTION, **SELECTION_OPTIONS, "_config": {"type": "str", "no_log": True}}


def bring_in(module: AnsibleModule) -> Outcome:
    config = unpack(module.params["_config"])
    arguments = {"check_mode": module.check_mode}
    return ask_about_sessions(module.params, "import_history", arguments, config)


def main() -> None:
    run(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), bring_in)


if __name__ == "__main__":
    main()
