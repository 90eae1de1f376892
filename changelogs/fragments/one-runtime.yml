---
major_changes:
  - >-
    An account has one release, in ``~/.local/share/dkg-fleet``, and each agent only a loader. A run for any agent moves
    all of the account's connected agents to it, and changes none of their settings.
  - >-
    The playbook ``agents``, the role and module ``dkg_adapter`` and the module ``dkg_health`` take all of ``dkg_agents``
    in one module run. ``site``, ``rollout`` and ``report`` use them.
minor_changes:
  - The variables ``dkg_agent_policy`` and ``dkg_adapter_state`` set keys by agent, and the state of every agent.
  - Each role renders its ``templates/dkg.json.j2``, and ``dkg.json`` holds every key.
  - "``--diff`` shows the policy and the developer's files, one line for each key, and a release as one line."
  - "``config.toml`` is read with tomli, which the collection carries under its MIT licence."
breaking_changes:
  - >-
    Going back to an earlier release, or running one beside this, is not supported. To install one, first run this
    release with ``dkg_adapter_state: absent``.
  - >-
    ``site`` and ``rollout`` register ``dkg_adapter_result``, and do not set each agent's ``ROLE_result``. Read
    ``dkg_adapter_result.results``, whose items name their ``agent``. The agents' own roles and playbooks set theirs.
  - >-
    ``hermes dkg status`` prints what ``dkg-fleet status`` does, and exits 1 for any problem. A script can read
    ``hermes dkg status --json``.
removed_features:
  - The Python package ``dkg_tools``. Import the skill, ``dkg``.
  - The roles' task files other than ``main.yml``. In place of ``tasks_from``, set the role's state, or use its tags.
