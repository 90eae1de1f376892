---
argument_specs:
  main:
    short_description: Connect an account's agents to its memory and its DKG node
    description:
      - Runs M(dkg.fleet.dkg_adapter) once for each account, for all of O(dkg_agents).
      - The variables of each agent's own role hold here too, and win.
      - Registers C(dkg_adapter_result), whose C(results) has an item for each account, agent and profile.
    options:
      dkg_agents:
        description: >-
          The agents, of V(prime), V(hermes), V(claude), V(codex), V(gemini), V(copilot) and V(opencode). The last three are
          connected only where they are installed, and V(auto) does that for all seven. Unset, V(prime).
        type: raw
      dkg_adapter_state:
        description: For every agent. V(disconnected) keeps our files, and V(absent) removes those too.
        type: str
        choices: [present, disconnected, absent]
        default: present
      dkg_users:
        description: The accounts to act for, each through C(become). Unset, the account that the task runs as.
        type: raw
      dkg_policy:
        description: Keys of C(dkg.json) for every agent that has them.
        type: raw
      dkg_agent_policy:
        description: Keys of C(dkg.json) by agent, over O(dkg_policy).
        type: raw
      dkg_knowledge:
        description: Markdown files or folders on the controller, which every agent gets as the organisation's conventions.
        type: raw
