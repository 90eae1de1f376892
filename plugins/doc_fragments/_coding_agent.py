# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

"""Documentation that the modules for Claude Code and Codex share."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  agent_dir:
    description:
      - The agent's folder, absolute or starting with C(~/).
      - For Claude Code, the default is E(CLAUDE_CONFIG_DIR) in the task's environment, else C(~/.claude).
      - For Codex, it is E(CODEX_HOME), else C(~/.codex).
    type: str
"""

    ADAPTER = r"""
attributes:
  check_mode:
    support: full
  diff_mode:
    support: full
    details: Shows our own keys only. Of the token it says only that it changed.
  idempotent:
    support: full
notes:
  - Every other byte of the two files stays. One that cannot be edited safely is refused before the first write.
  - A node that is down never fails the run, and a missing token gives a warning.
  - The module grants no permission and no trust. Those are the developer's to give.
options:
  state:
    description:
      - V(disconnected) removes our hooks and our server, and keeps our files.
      - V(absent) also removes our files.
    type: str
    choices: [present, disconnected, absent]
    default: present
  config:
    description:
      - The content of C(dkg.json).
      - An address, folder, name or mode that is left unset keeps the value on the host. Any other key gets its default.
    type: dict
    default: {}
    suboptions:
      daemon_url:
        description:
          - The node's address.
          - Unset, it follows C(api.port) in the DKG home, then the host's value, then V(http://127.0.0.1:9200).
            No token is sent to that last one, which is only a guess.
        type: str
      dkg_home:
        description: The node's folder. On a new host, E(DKG_HOME), else C(~/.dkg).
        type: str
      bridge_token:
        description:
          - The node's API token, of 16 characters or more.
          - Only for a node whose C(auth.token) this account cannot read. No copy is made of that one.
        type: str
      context_graph:
        description: The context graph that holds the memory. On a new host, V(agent-context).
        type: str
      memory_assertion:
        description: The knowledge asset that holds the facts. On a new host, V(memory).
        type: str
      memory_mode:
        description: V(hooks), the choice on a new host, recalls and stores by itself. V(tools-only) adds no hooks.
        type: str
        choices: [hooks, tools-only]
      mcp_tools:
        description: V(memory) offers the two memory tools. V(all) offers every tool whose guard is open.
        type: str
        choices: [memory, all]
        default: memory
      allow_direct_publish:
        description: Let the agent publish to the chain, which is permanent and costs TRAC.
        type: bool
        default: false
      allow_context_graph_admin_tools:
        description: Let the agent change who takes part in a context graph.
        type: bool
        default: false
      import_roots:
        description: The folders that the agent may import files from.
        type: list
        elements: str
        default: []
      store_turns:
        description:
          - V(false) stores no conversation, and keeps recall and facts.
          - Unset, V(true).
        type: bool
      exclude_paths:
        description:
          - Nothing is stored from a session in or below these folders.
          - It also takes glob patterns, such as V(~/clients/*), and covers a repository's worktrees.
          - Unset, none.
        type: list
        elements: str
      recall_from:
        description:
          - Binds recall and the model's searches, facts included. The developer's own search sees all.
          - V(project) leaves out other projects; V(profile) also other agents' and profiles' turns.
          - Unset, V(project).
        type: str
        choices: [all, project, profile]
      retention_days:
        description:
          - Older turns are never recalled, and M(dkg.fleet.dkg_memory_archive) can erase them.
          - Unset, turns are kept for ever.
        type: int
      allow_sharing:
        description:
          - Let the agent use public graphs and shared memory. A list names the graphs that are open.
          - Unset, those of O(config.team_graphs).
        type: raw
      team_graphs:
        description:
          - The ids of the teams' graphs, whose shared facts the agent recalls and in which it may share one.
          - Unset, none.
        type: list
        elements: str
      allow_messaging:
        description:
          - Let the agent send messages to other nodes.
          - Unset, V(false).
        type: bool
  _payload:
    description: Private. The action plugin passes the files of the C(dkg-fleet) command.
    type: str
"""

    HEALTH = r"""
notes:
  - Compares the files with what was installed, starts the hook and the server as the agent does, and asks the node.
  - Writes nothing but Python's cache of the command's code.
options: {}
"""
