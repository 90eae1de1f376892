#!/usr/bin/python
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: prime_transcripts_info
short_description: List and search Prime Agent's past sessions
version_added: 1.0.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - Says which sessions there were, which files each changed, and how to resume it.
  - Needs neither the adapter nor a node.
  - Returns no conversation text unless O(include_text) is set.
  - Never returns or searches the text of a session that ran in an excluded folder or that overlaps a pause, nor any
    text while the developer has paused storing.
extends_documentation_fragment:
  - dkg.fleet._common
  - dkg.fleet._common.attributes
  - dkg.fleet._common.payload
  - dkg.fleet._common.read_only
  - dkg.fleet._agents.prime
  - dkg.fleet._transcripts
attributes:
  check_mode:
    details: Text that is returned is noted in the developer's log, as in a real run. Nothing else is written.
  diff_mode:
    details: Never changes anything.
options:
  search:
    description:
      - Up to 32 words to look for in the messages, the paths of changed files and the lines written, in any case.
      - Each matches from the start of a word. Sessions with any of them are returned, the most relevant first.
    type: str
  subagents:
    description: What O(search) and O(include_text) see of a sub-agent's transcript.
    type: str
    choices:
      summary: Its task, its changes and its last three messages.
      full: All of it.
      none: Sub-agents are not listed.
    default: summary
  include_text:
    description:
      - Also return the messages and the changes, up to 16 MiB in all, with obvious credentials masked.
      - The controller, its logs and its callbacks then see the developer's conversations. Consider C(no_log).
    type: bool
    default: false
  limit:
    description: The most transcripts to return, those of sub-agents included.
    type: int
seealso:
  - module: dkg.fleet.prime_history
"""

EXAMPLES = r"""
- name: List the ten latest sessions
  dkg.fleet.prime_transcripts_info:
    subagents: none
    limit: 10

- name: Find the session that touched a file
  dkg.fleet.prime_transcripts_info:
    search: config.py timeout
    since: "2026-11-01"
    limit: 1
  register: found

- name: Say how to resume it
  ansible.builtin.debug:
    msg: "{{ found.transcripts | map(attribute='resume') }}"
"""

RETURN = r"""
transcripts:
  description: The latest activity first or, with O(search), the most relevant.
  returned: success
  type: list
  elements: dict
  contains:
    id:
      description: The session's id, which is not always the name of its file.
      type: str
    path:
      description: The transcript's file.
      type: str
    cwd:
      description: The folder that the session was started in.
      type: str
    started_at:
      description: In ISO 8601.
      type: str
    last_activity_at:
      description: The time of the last message, in ISO 8601.
      type: str
    parent_id:
      description: For a sub-agent, the session that spawned it. Null for all others, forks included.
      type: str
    depth:
      description: V(0) for a top-level session, V(1) for its sub-agents, and so on.
      type: int
    turns:
      description: The number of prompts.
      type: int
    models:
      description: The models that answered, in the order of their first use.
      type: list
      elements: str
    files_changed:
      description: The files that the agent's C(edit) skill changed, sorted.
      type: list
      elements: str
    resume:
      description: The shell command that resumes the session or, for a sub-agent, its top-level session.
      type: str
      sample: cd '/home/dev/my project' && prime-agent --resume 01a2ae34-b69b-7049-9969-109ae7994762
    messages:
      description: Oldest first. Each has C(text) and a C(role), which is V(user), V(assistant) or another V(agent).
      returned: with O(include_text)
      type: list
      elements: dict
    changes:
      description: Oldest first. Each has the C(path) of a file, and the C(old) and C(new) text.
      returned: with O(include_text)
      type: list
      elements: dict
    withheld:
      description: Why RV(transcripts[].messages) and RV(transcripts[].changes) are empty, else null.
      returned: with O(include_text)
      type: str
      choices: [excluded, paused]
    snippets:
      description: Up to three places where a word was found.
      returned: with O(include_text) and O(search)
      type: list
      elements: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._agents.prime.transcripts import SELECTION_OPTIONS, ask_about_sessions
from ..module_utils._setup.module import COMMON_OPTIONS, PAYLOAD_OPTION, Outcome, run

ARGUMENT_SPEC = {
    **COMMON_OPTIONS,
    **PAYLOAD_OPTION,
    **SELECTION_OPTIONS,
    "search": {"type": "str"},
    "subagents": {"type": "str", "choices": ["summary", "full", "none"], "default": "summary"},
    "include_text": {"type": "bool", "default": False},
    "limit": {"type": "int"},
}


def find(module: AnsibleModule) -> Outcome:
    options = {name: module.params[name] for name in ("search", "subagents", "include_text", "limit")}
    return ask_about_sessions(module.params, "list_transcripts", {"options": options})


def main() -> None:
    run(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), find)


if __name__ == "__main__":
    main()
