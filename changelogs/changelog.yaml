---
ancestor: null
releases:
  1.0.0:
    changes:
      release_summary: The first release, with the playbooks ``prime``, ``hermes``,
        ``node``, ``report`` and ``rollout``, and an optional Mode B server for Hermes.
        Every stored format is at version 1.
    fragments:
      - 1.0.0.yml
    modules:
      - description: Configure, start and stop an account's DKG node
        name: dkg_node
        namespace: ''
      - description: Connect a Hermes profile to the machine's DKG node, or take the
          connection out
        name: hermes_adapter
        namespace: ''
      - description: Find out whether a Hermes profile has its DKG memory and chat,
          and what mends it if not
        name: hermes_health
        namespace: ''
      - description: Connect Prime Agent to the machine's DKG node, or take the connection
          out
        name: prime_adapter
        namespace: ''
      - description: Find out whether chat with Prime Agent works, and what mends
          it if not
        name: prime_health
        namespace: ''
      - description: Store Prime Agent's past turns in the developer's own DKG node
        name: prime_history
        namespace: ''
      - description: Send a prompt to a live Prime Agent session and return the answer
        name: prime_message
        namespace: ''
      - description: List and search Prime Agent's past sessions
        name: prime_transcripts_info
        namespace: ''
      - description: Hand a task to a Prismer Mode B server and return the result
        name: prismer_dispatch
        namespace: ''
      - description: See whether a Prismer Mode B server is listening
        name: prismer_health
        namespace: ''
    release_date: '2026-12-26'
  1.1.0:
    changes:
      breaking_changes:
        - If people use Hermes' memory on a chat platform, list them in ``hermes_adapter_chat_owners``.
          Nobody else gets it any more. Restart each gateway after the rollout.
        - Run ``dkg.fleet.report`` before the rollout. A host whose node cannot recall
          or store, or has rejected writes, used to pass and is now ``degraded``,
          which fails a gate.
        - Turns that 1.0.0 stored keep the secrets that its masker missed. ``dkg-fleet
          erase`` or ``dkg_memory_archive`` removes them.
      bugfixes:
        - A write that the node refuses or fails on no longer holds up those behind
          it, and a fact that is too long is refused before it is queued.
        - In ``tools-only`` mode, a running session sends the writes that are still
          queued.
        - On macOS, edits keep ACLs and extended attributes, writes use ``F_FULLFSYNC``,
          and zombies, a gateway's recycled pid and a wildcard listener on the node's
          port are seen.
        - Removing a fact by a part of its text goes by whole words, so ``tea`` no
          longer removes a fact about a ``team``.
        - The recipe ``offboard.yml`` no longer succeeds with Hermes still connected,
          or when no host matched.
        - Two prompts that come through the bridge with one ``correlationId`` are
          both stored.
        - dkg_node - ``stopped`` also stops a supervisor whose worker has just crashed,
          which used to bring the node back.
        - dkg_node - a boot of more than 15 seconds is waited for, and a node without
          ``daemon.pid`` and ``api.port`` is found.
        - dkg_node - a changed ``cli_version`` restarts a running node and confirms
          its version. It used to leave the old one running.
        - dkg_node - a port that another program or another listed account has is
          refused before any write, in check mode too.
        - hermes_adapter - A turn from the node's UI is stored once.
        - hermes_adapter - An edit with Hermes' own ``memory`` tool touches that entry's
          fact and no other.
        - hermes_adapter - Mode B no longer answers another prompt with the result
          of an earlier one that had the same ``taskId``.
        - hermes_adapter - Upstream's queued writes that cannot be used are kept as
          rejected.
        - hermes_adapter - on a gateway that serves several profiles, setup took a
          named profile's bots offline. Such a profile now gets the shared address,
          and the lines that were written into its ``.env`` are taken out. Restart
          the gateway.
        - hermes_adapter - removal brings back the developer's latest memory provider,
          not the first that was replaced. ``provider_swap`` names that one, and each
          new choice gets a backup.
        - hermes_adapter, hermes_health - a byte order mark before a setting of the
          API server in ``.env`` is ``degraded``.
        - hermes_adapter, hermes_health - a clone, and files restored from a backup,
          are ``drifted`` and are cleaned up by ``absent``.
        - prime_adapter - a recalled block keeps its place in later requests. It used
          to vanish, which threw away the model provider's prompt cache.
        - prime_adapter - an extension that merely lies in a folder named ``adapter-prime-agent``
          stays, and an adapter of the developer's own comes back on removal.
        - prime_adapter - warns when the node still presents an old token, and the
          recipe ``rotate-token.yml`` restarts it.
        - prime_adapter, hermes_adapter - ``.DS_Store`` no longer keeps a folder of
          ours from being removed.
        - prime_adapter, hermes_adapter - ``memory_search`` finds the body of an imported
          Markdown file, and a turn that failed and was then stored is recalled with
          its final reply.
        - prime_adapter, hermes_adapter - a home that was renamed or copied converges
          on its own node, and health on it sends nothing to the old home's.
        - prime_adapter, hermes_adapter - a name in ``dkg.json`` that was deleted
          on the host, or edited into one that is not allowed, gets its installed
          value back. A ``dkg.json`` that no longer parses is kept as ``dkg.json.rejected``.
        - prime_adapter, hermes_adapter - recall no longer stops, in silence, at about
          10,000 turns.
        - prime_adapter, prime_health - Prime Agent is also found under fnm, asdf,
          mise, pnpm, Volta, and nvm in an XDG folder.
        - prime_health, hermes_health - a node whose store is dead, or that lacks
          the routes of memory, is ``degraded``. A node that is too old is named with
          the version needed.
        - prime_health, hermes_health - an edit of a name or of ``memory_mode`` that
          the operator left unset is no drift, since the next run keeps it.
        - report - a host that an earlier play lost has its row, a host whose Python
          does not start says why, and a wanted removal gets no advice to install
          again.
        - report, rollout - a failed gate is charged to the hosts that failed it,
          and no longer to the first host.
        - report, rollout - a laptop that drops while its ssh connection is open is
          ``unreachable`` within a minute.
        - report, rollout - the gates hold under ``strategy=free``, and a ``--start-at-task``
          that would skip the examination is refused.
      major_changes:
        - Claude Code and Codex share the machine's memory, through the playbooks
          ``claude`` and ``codex`` or by their names in ``dkg_agents``.
        - The developer is told what is kept, and can see, pause, exclude and forget
          it with ``dkg-fleet``, ``/dkg`` and ``hermes dkg``. In Prime Agent, ``/dkg``
          followed by any other words still searches.
        - The playbook ``dkg.fleet.team`` and the module ``dkg_context_graph`` make
          a private graph for each of ``dkg_teams``, and keep its members to the inventory.
          ``site`` joins the teams and sets ``team_graphs``, ``offboard`` leaves them,
          and health has the check ``team``.
      minor_changes:
        - All adapter roles - ``dkg_policy`` sets any key of ``dkg.json`` for every
          agent. A role's own variable wins.
        - All adapters - the key ``team_graphs``. The agent recalls the facts that
          members have shared in those graphs, with their author and below the developer's
          own.
        - All roles - a role is two tasks whatever it does, and prints no ``skipping``
          lines. Its arguments are checked by its action plugin.
        - All roles - each has a tag of its own name, for ``--tags`` and ``--skip-tags``,
          and a README with its variables.
        - All roles and playbooks - a mistyped variable gets a warning with the nearest
          name, and lists and dictionaries are understood after ``-e``.
        - Each new turn records its project, agent and profile on the node, and its
          prompt is what the person typed.
        - Health results and the report's rows have ``flags``, with ``paused`` while
          the developer has paused storing.
        - Prime Agent's memory runs in a Python process beside each session. The health
          check ``python`` says if there is none.
        - The guards ``allow_sharing`` and ``allow_messaging`` cover public graphs,
          shared memory and messages to peers.
        - The playbooks' private action plugins no longer appear in ``ansible-doc
          -l``.
        - The playbook ``offboard`` removes every agent and profile of a leaver, and
          by choice the memory and the node.
        - The playbook ``site`` takes a bare account to a working one, in gated batches.
        - The tool ``dkg_memory`` takes ``team``, to share a fact or withdraw one's
          own. So do ``dkg-fleet share`` and ``dkg-fleet forget``.
        - dkg-fleet - ``mcp`` serves the tools to any MCP client, behind the same
          guards, and ``hook`` gives Claude Code and Codex recall and stored turns.
        - dkg-fleet - the verbs ``export``, ``import`` and ``erase``, which the module
          ``dkg_memory_archive`` offers too, and ``log``, which shows each use of
          them.
        - dkg_node - ``service`` runs the node as a systemd user unit or a launchd
          agent, and ``linger`` keeps it running with nobody logged in.
        - dkg_node - ``state`` gains ``restarted`` and ``absent``, and the results
          ``version`` and ``service`` are new.
        - dkg_node - a config that the module wrote follows ``port``, ``public_name``
          and the new ``auto_update``, and its node is restarted for that. Of those
          that 1.0.0 wrote, this holds for the ones with the default name.
        - dkg_node role - ``dkg_node_backup_recipients`` backs up the node's keys,
          and ``dkg_node_restore_key`` restores them.
        - hermes_adapter - a ``config.yaml`` with a repeated key is refused where
          the installed Hermes would ignore the file.
        - hermes_adapter - a generated ``API_SERVER_KEY`` starts with ``dkgfleet_``,
          so that it is known as ours without a record.
        - hermes_adapter - steps and messages say that a memory provider is selected,
          where they said elected.
        - hermes_adapter, hermes_health - the target needs neither PyYAML, python-dotenv
          nor Hermes itself. The controller's YAML parser travels with the call.
        - hermes_health - finds Hermes in its new layout and under Homebrew, uv, pipx
          and Nix. The check ``agent`` gives its version, and advises if that is not
          known. The check ``served`` says whether a shared gateway serves the profile.
        - prime_adapter - chat and stored turns work on Prime Agent 0.10, which loads
          no extensions, through the service ``dkg-fleet serve``. The option ``service``
          (``prime_adapter_service``) is ``auto``, which installs it as a systemd
          user unit or a launchd agent where such an agent is found. The result ``service``
          says how it stands.
        - prime_adapter - the skill's description tells the model when to search memory,
          and a share, publish or import that outlasts its cell is not sent again
          when the model repeats the call.
        - prime_adapter, hermes_adapter - ``dkg_status`` gives ``contextGraphCount``,
          and of more than 20 graphs only the agent's own.
        - prime_adapter, hermes_adapter - recall and ``memory_search`` read a local
          SQLite FTS5 index, so they stay fast in a large memory and answer while
          the node is down. They ignore accents and Unicode forms, and know scripts
          without spaces and the parts of identifiers. A prompt about nothing in memory
          usually gets no block.
        - prime_adapter, hermes_adapter - the first agent of an account installs ``~/.local/bin/dkg-fleet``,
          and the last one's ``absent`` removes it. Where that place is taken, linked
          or read-only, setup goes on without it and warns.
        - prime_adapter, hermes_adapter - the new key ``retention_days``. Older turns
          are never recalled or imported.
        - prime_adapter, hermes_adapter - the new keys ``store_turns``, ``exclude_paths``,
          ``recall_from``, ``allow_sharing`` and ``allow_messaging``, and for Hermes
          ``chat_owners``, each with its role variable.
        - prime_adapter, hermes_adapter - the new result ``displaced``, and a warning,
          name each value of the developer's that a run replaces.
        - prime_health - the new check ``service`` says whether the service runs and
          can work. The check ``agent`` asks for the service, where it asked for a
          downgrade.
        - prime_health, hermes_health - ``installed_in`` lists the account's folders
          that have the adapter.
        - prime_health, hermes_health - return ``versions``, ``policy`` and ``flag_reasons``,
          and the flags ``outdated`` and ``noncompliant``.
        - prime_health, hermes_health - the advice ``backup`` names a mainnet or funded
          node whose keys have no backup.
        - prime_health, hermes_health - the check ``load`` reports a release that
          did not load, and the option ``load_release`` has the installed agent load
          it once, with no session. The rollout's gate uses it, so a broken release
          stops at the canary.
        - prime_health, hermes_health - the check ``recall`` says when recall is behind
          or off.
        - prime_health, hermes_health - the new check ``memory`` fails when the node
          has lost memory or an erase is unfinished.
        - prime_health, hermes_health - the new checks ``command``, ``choices`` and
          ``rejected``. Writes that the node has rejected make the status ``degraded``,
          and ``absent`` says that it keeps them.
        - prime_transcripts_info - returning text is entered in the developer's log,
          except in check mode.
        - prismer_dispatch - check mode reports no change, and no longer returns ``skipped``,
          which ansible-core is retiring.
        - report - a row says when its agent is not installed on the host.
        - report - also write Prometheus text and JUnit XML.
        - report - find installs that the inventory does not name. Where users are
          listed this becomes root, unless ``dkg_report_search_as_root`` is false.
        - report - keep each host's last known state, so that ``--limit`` drops no
          row, and merge what ``ansible-pull`` hosts wrote (``dkg_report_merge``).
        - report - the page and the terminal count hosts, group the causes with their
          fixes, and put faults before offline laptops.
        - report, rollout - rows have versions, policy and flags, and ``dkg_report_forbid``
          and ``dkg_rollout_forbid`` gate on the flags.
      release_summary: Claude Code, Codex and Prime Agent 0.10 join Prime Agent and
        Hermes, and teams can share facts between machines. ``site`` takes a bare
        account to a working one, and ``offboard`` takes it out again. Developers
        are told what is kept, and can pause, export and erase it. Recall stays fast
        in a large memory, and the report can run a fleet of thousands. Playbooks
        for 1.0.0 keep working, and all that it stored still opens. To upgrade, read
        the porting guide below and run ``dkg.fleet.rollout``.
      security_fixes:
        - Facts, triples, imported text files and messages are masked, as turns are.
        - Masking covers more kinds of secret, among them passwords without a digit,
          command arguments, webhooks, bare wallet keys, recovery phrases and long
          random values. Turns that are already stored do not change.
        - Nothing is stored from ``--no-session``.
        - hermes_adapter - Hermes masks a turn by the same rules as Prime Agent before
          it is stored. It used to store some secrets, such as a wallet's private
          key, that Prime Agent masked. Turns that are already stored do not change.
        - hermes_adapter - On a chat platform nobody gets recall, facts, storage or
          DKG tools, except someone in ``chat_owners`` in a direct chat. Chat users
          lose access until they are listed. A scheduled job stores nothing, and one
          that delivers to a chat has no DKG tools. Restart the gateway once every
          profile is upgraded; a running chat keeps the facts that it was shown until
          ``/new``.
        - hermes_adapter - On a shared gateway each profile goes by its own ``dkg.json``,
          ``.env`` and release, and no longer by the default profile's.
        - hermes_adapter - a cloned profile or a copied home gets an ``API_SERVER_KEY``
          of its own, in place of its original's.
        - hermes_health, prime_health, prime_message - the gateway's key and a bridge's
          token go only to a port that is seen to be this account's. On macOS they
          went to whichever account had the port.
        - prime_transcripts_info - ``include_text`` also masks the account's known
          secrets, such as its wallet keys and the keys in a connected Hermes profile's
          ``.env``.
    fragments:
      - 1.1.0.yml
      - archive.yml
      - coding-agents.yml
      - command-line.yml
      - health-proves.yml
      - hermes-audience.yml
      - hermes-parsers.yml
      - hermes-releases.yml
      - homes.yml
      - masking.yml
      - mcp-and-hooks.yml
      - node-service-and-backup.yml
      - one-runtime.yml
      - policy.yml
      - privacy.yml
      - recall-index.yml
      - report.yml
      - service.yml
      - site-and-offboard.yml
      - team-facts.yml
      - team.yml
    modules:
      - description: Connect Claude Code to the machine's DKG node, or take the connection
          out
        name: claude_adapter
        namespace: ''
      - description: Find out whether Claude Code has its memory, and what mends it
          if not
        name: claude_health
        namespace: ''
      - description: Connect Codex to the machine's DKG node, or take the connection
          out
        name: codex_adapter
        namespace: ''
      - description: Find out whether Codex has its memory, and what mends it if not
        name: codex_health
        namespace: ''
      - description: Make a node the curator or a member of a team's private graph
        name: dkg_context_graph
        namespace: ''
      - description: Export, import or erase the memory of an account's agents
        name: dkg_memory_archive
        namespace: ''
      - description: Back up and restore a DKG node's identity
        name: dkg_node_backup
        namespace: ''
      - description: Describe an account's DKG node
        name: dkg_node_info
        namespace: ''
    release_date: '2026-12-29'
