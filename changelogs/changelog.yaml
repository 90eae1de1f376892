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
        - The playbook ``offboard`` removes every agent and profile of a leaver, and
          by choice the memory and the node.
        - The playbook ``site`` takes a bare account to a working one, in gated batches.
        - The playbooks' private action plugins no longer appear in ``ansible-doc
          -l``.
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
  2.0.0:
    changes:
      breaking_changes:
        - A Python whose SQLite lacks FTS5 stores no turn. It used to store them and
          recall nothing. Install a Python that has FTS5 where the health check ``recall``
          fails.
        - A fact that was forgotten or removed is in no later export, and ``erase
          --forgotten`` counts nothing, since it is deleted already. Export before
          you forget what you may want back.
        - 'A team''s facts no longer expire after 30 days, and a run sets that on
          each member''s node, for all of its graphs. Set ``expiry_days: 30`` to keep
          the old limit.'
        - A write that the node refuses stays in the store, and there are no ``*.rejected``
          files to rename. Run ``dkg-fleet sync`` to send it again.
        - 'Agents of one account that use different nodes recall each other''s turns
          and facts. To keep them apart, set ``recall_from: profile`` and give each
          a ``memory_assertion`` of its own.'
        - 'All adapters - ``allow_messaging`` defaults to false. For the old behaviour,
          set ``dkg_policy: {allow_messaging: true}``.'
        - 'All adapters - ``allow_sharing`` defaults to the account''s team graphs,
          and so is closed without a team. For the old behaviour, set ``dkg_policy:
          {allow_sharing: true}``.'
        - 'All adapters - ``recall_from`` defaults to ``project``. For the old behaviour,
          set ``dkg_policy: {recall_from: all}``.'
        - 'An erase no longer fails while the node is down. The task warns, and ``queued``
          says how much the node is still to drop. For the old behaviour, add ``failed_when:
          result.queued > 0``.'
        - An export replaces no earlier one that has something which memory lacks
          and nobody has erased, even with ``force`` or ``--yes``. Import the earlier
          one first, or name another file.
        - 'An import leaves out what was erased in that account. To bring it back,
          give ``dkg-fleet import`` the option ``--erased``, or dkg_memory_archive
          ``erased: true``.'
        - Codex gets a fourth hook, ``PostToolUse``. The developer has to trust it
          with ``/hooks``.
        - 'Codex with hooks that the developer has not trusted is ``degraded``, and
          no longer ``idle``. A rollout''s gate still passes. Have the developer type
          ``/hooks``, or set ``codex_adapter_memory_mode: tools-only``.'
        - Each line of a ``<recalled-memory>`` block starts with ``id`` and ``date``,
          and past turns are listed under ``talk``.
        - From 1.0.0 - a host whose node cannot keep a copy of memory is ``degraded``,
          and fails a rollout's gate. Run ``dkg.fleet.report`` first, and mend the
          hosts whose check ``memory`` fails.
        - From 1.0.0 - on a chat platform, Hermes gives memory and DKG tools only
          to those in ``hermes_adapter_chat_owners``, in a direct chat. List them
          there, and have other chats start anew with ``/new``.
        - From 1.0.0 - the node's copy of earlier turns keeps the secrets that 1.0.0 did
          not mask. To remove those turns, run ``dkg-fleet erase --older-than DAYS``.
        - Running agents keep their old release. After the rollout, restart each Hermes
          gateway, and have developers type ``/reload`` in Prime Agent.
        - 'Going back to an earlier release, or running one beside this, is not supported.
          To install one, first run this release with ``dkg_adapter_state: absent``.'
        - The ``project`` of a new turn, in ``dkg-fleet list --json`` and in an export,
          is the remote's address if there is one. A script that needs the path finds
          it in the export's ``folder``.
        - 'The first run moves a team from which a member was ever removed to a fresh
          graph. Upgrade its members in that run, with ``dkg.fleet.site``: an agent
          on release 1.1.0 would go on using the old graph.'
        - Where the developer's hooks for Codex are in ``config.toml`` alone, ours
          move there from ``hooks.json``, which ends Codex's warning at each start.
          The developer has to trust them again with ``/hooks``.
        - '``dkg_memory`` removes one fact, and answers a text that several have with
          the matches. To forget many at once, run ``dkg-fleet forget --matching WORDS``.'
        - '``dkg_query`` and ``dkg_knowledge_asset_query`` refuse an asset that holds
          another project''s turns or facts. To allow that again, set ``dkg_policy:
          {recall_from: all}``.'
        - '``erase --forgotten`` no longer takes turns that nobody has named. Those
          that earlier removals hid are marked hidden once, and stay so. To erase
          them too, first run ``dkg-fleet forget --hidden``.'
        - '``hermes dkg status`` prints what ``dkg-fleet status`` does, and exits
          1 for any problem. A script can read ``hermes dkg status --json``.'
        - '``site`` and ``rollout`` register ``dkg_adapter_result``, and do not set
          each agent''s ``ROLE_result``. Read ``dkg_adapter_result.results``, whose
          items name their ``agent``. The agents'' own roles and playbooks set theirs.'
        - '``state: absent`` for the last agent leaves ``~/.local/share/dkg-fleet/store``
          if it holds memory. Erase that with ``dkg_offboard_memory: absent``, or
          delete the folder.'
        - 'dkg_node role - the node runs as a service by default, and one that was
          started with ``dkg start`` is restarted under it once. To keep the old behaviour,
          set ``dkg_node_service: false``. A service stops when its account logs out,
          so on a host where nobody stays logged in, set ``dkg_node_linger: true``.'
        - 'hermes_adapter - Hermes'' environment and ``.env`` can close a guard but
          no longer open one, and their import roots narrow ``import_roots`` rather
          than replace it. Set the role''s variable instead, such as ``hermes_adapter_import_roots:
          [~/src]``.'
        - 'hermes_adapter - ``allow_context_graph_admin_tools`` defaults to false,
          as for the other agents. For the old behaviour, set ``hermes_adapter_allow_context_graph_admin_tools:
          true``.'
        - 'hermes_adapter - ``allow_direct_publish`` defaults to false, as for the
          other agents. For the old behaviour, set ``hermes_adapter_allow_direct_publish:
          true``.'
        - 'offboard - it acts on every account in ``dkg_users`` and in the roles''
          own lists, and on the login account only if there is no list. For the old
          behaviour, name the login account, as in ``dkg_offboard_users: ["{{ ansible_user
          }}"]``.'
        - offboard - it fails if something is still connected afterwards, or if it
          finds nothing to remove and ``dkg_report_dir`` has no record of an earlier
          offboarding of those accounts.
        - report - a cause has a new id, which stays the same from run to run. Make
          saved links with ``cause:`` again.
        - report - a host that fails the gate or refuses the login has the condition
          ``attention``, and no longer ``offline``. To keep sleeping laptops out of
          that count, add ``unreachable`` to ``dkg_report_require``.
      bugfixes:
        - A graph that the node does not have yet reads as empty. On nodes that answer
          503 for it, the first fact stayed queued, and health blamed the store.
        - A turn is read from the agent's transcript. It has the last answer after
          another hook, a goal or a background agent, and the request that was interrupted.
          An editor's selection, a blocked prompt and an agent's own ``claude -p``
          are not stored as the developer's words, and an answer may come after any
          time.
        - An exclusion also holds for a turn in which any agent edits a file in that
          folder, or runs a command there.
        - An export or an erase reads all of memory from a node that caps its answers.
          It used to take the part.
        - An import no longer reports a fact as imported whose id memory has with
          another text. It leaves it out, and warns.
        - In a guard's environment variable, ``on`` means the same as ``1``, ``true``
          and ``yes`` to the agents and to health.
        - Masking leaves "Das Passwort ist falsch" and "Le mot de passe est obligatoire"
          as they are.
        - No query has a ``UNION``. By their source, nodes after 10.0.0-rc.10 refuse
          one with an aggregate, so ``search`` failed, and turns that only the node
          had were not recalled.
        - Replacing or removing a fact no longer hides the turns that share a few
          of its words.
        - Sharing with a team works on DKG 10.0.7 and later, which name no owner for
          each subject.
        - The MCP server does not answer a call that was cancelled.
        - '``dkg-fleet pause 5ms`` is refused, and no longer taken for five minutes.'
        - dkg_memory_archive and ``dkg-fleet erase --deep`` - empty the logs in ``node-ui.db``
          and keep the file. Deleting it reset the counter of asset numbers, and lost
          the node's subscriptions and memberships.
        - dkg_node_backup - a restore takes the newest backup that is whole, warns
          of each that it passed over, and replaces an empty key file. It also warns
          that keys alone do not restore the counter of asset numbers.
        - dkg_node_backup - fails instead of saving keys that are missing, empty or
          cut short, and saves again when a stored backup no longer matches its checksum.
          Backups of 1.1.0 have none, so the first run adds one more; they still open.
        - report - a pulled file with an impossible date is left out, and no longer
          stops the report.
        - report - the copied ``--limit`` has exactly the hosts that the filters say,
          and an exclusion takes out the whole host.
      known_issues:
        - 'A personal graph that an earlier release created cannot be made private,
          and what was announced cannot be withdrawn. The source of node 10.0.0-rc.10
          repeats the announcement only until the node is restarted, so run once with
          ``dkg_node_state: restarted``. That is not confirmed for later nodes.'
        - The report finds an unlisted install of 1.0.0 only in the agent's usual
          folder.
        - What 1.0.0 stored has no origin, and so is recalled in every project.
      major_changes:
        - A session starts with where its project was left (``session_digest``), a
          prompt gets how its subject was settled and any later change, and a command
          that fails gets the fix that worked before.
        - 'A turn also keeps its commands, exit codes, error lines, changed paths
          and branch, and which failure was fixed by what. That stays in the store,
          and no node gets it. ``store_work: false`` keeps the talk alone.'
        - An account has one release, in ``~/.local/share/dkg-fleet``, and each agent
          only a loader. A run for any agent moves all of the account's connected
          agents to it, and changes none of their settings.
        - Memory is in one SQLite store for each account, and the node is a replica
          that a background worker keeps. Recall, the memory tools and every verb
          work while the node is down, and a node that was reset is filled again.
          The upgrade takes in the node's memory, the index and the queues.
        - Removing a member moves its team to a fresh graph, with all facts, authors
          and dates. The host can be admitted again.
        - The playbook ``agents``, the role and module ``dkg_adapter`` and the module
          ``dkg_health`` take all of ``dkg_agents`` in one module run. ``site``, ``rollout``
          and ``report`` use them.
        - The report shows how many accounts use memory, and how often it helps, in
          totals of at least five accounts.
        - 'With ``use_node: false``, memory works with no node and no Node.js, and
          ``site`` installs none.'
        - '``dkg-fleet import --history`` and the key ``import_history`` import the
          past sessions of all seven agents.'
        - '``dkg-fleet share ID`` shares a stored fact or a fix, which a teammate''s
          agent gets at that failure.'
        - '``dkg_agents`` takes ``gemini``, ``copilot`` and ``opencode``, which are
          connected only where they are installed, and ``auto``, for whichever of
          the seven an account has.'
        - '``dkg_knowledge`` gives every agent the organisation''s conventions, from
          a folder of Markdown on the controller.'
        - '``forget``, ``erase`` and ``retention_days`` delete the text from the store
          at once, and from the node when it answers. Retention goes by a turn''s
          true date, and needs no playbook run.'
      minor_changes:
        - A host that is missing from the inventory keeps its place in a team for
          ``grace_days``.
        - A project is a repository's remote, else its main worktree, so worktrees
          and clones share their memory. A fact that is saved in a repository belongs
          to it, unless it is about the user or ``dkg_memory`` is given ``everywhere``.
        - A rollout's lists stay in the report until the next rollout, and the page
          offers the playbook that mends a cause.
        - A share that is made while the node is down waits, and is sent once. A team's
          facts outlive a reset of the node.
        - An export ends with a line of the type ``end``, and an import refuses one
          that was cut short. Earlier exports still import. A script that reads exports
          has to skip that line.
        - An upgrade or a takeover warns once of what it closes, in check mode too,
          and names the variables that keep it open.
        - Each role renders its ``templates/dkg.json.j2``, and ``dkg.json`` holds
          every key.
        - The health check ``transcripts`` is new, and ``switches`` knows more of
          an administrator's policies.
        - The tool ``memory_get`` returns the whole of what recall or a search has
          named.
        - The variable ``dkg_users`` lists the accounts for every role and playbook.
          A role's own list wins.
        - The variables ``dkg_agent_policy`` and ``dkg_adapter_state`` set keys by
          agent, and the state of every agent.
        - The verbs ``dkg-fleet recalled`` and ``dkg-fleet stats`` show what the agents
          were given, and how often.
        - Where a session has no place for the notice of what is kept (Prime Agent
          0.10, Hermes outside a terminal, ``prime-agent -p``, ``claude -p``, ``codex
          exec``), it is raised once as a desktop notification on Linux, macOS and
          WSL2. It stays due for the next session that can show it, or the next ``dkg-fleet``
          in a terminal.
        - '``--diff`` shows the policy and the developer''s files, one line for each
          key, and a release as one line.'
        - '``config.toml`` is read with tomli, which the collection carries under
          its MIT licence.'
        - '``dkg-fleet list --hidden`` and ``forget --hidden`` show and forget the
          turns that a removed fact hides.'
        - '``dkg-fleet sync`` brings the node''s copy up to date. The health check
          ``store`` is new.'
        - '``dkg-fleet`` has the verbs ``add``, ``show`` and ``completion``, the option
          ``--version``, and the filters ``--project``, ``--agent``, ``--since`` and
          ``--kind`` for ``search`` and ``list``. It takes ``-`` for a pipe, and on
          a terminal says when it is still working.'
        - '``exclude_paths`` and ``dkg-fleet exclude`` take glob patterns.'
        - dkg_node - a node that has ``DKG_WALLETS_PASSPHRASE``, that a container,
          a terminal or another service runs, or whose ``dkg`` command is not found,
          is left outside the service with a warning.
        - prime_history - needs no running node, and keeps a turn's true date. Run
          it once more to correct the dates of turns that an earlier release imported.
      release_summary: Seven agents share one memory, which works with no node. A
        session starts where its project was left, a failing command gets the fix
        that worked before, and every agent knows your organisation's conventions.
        The report shows how much that is used. All that 1.0.0 and 1.1.0 stored still
        opens. Several defaults are now closed, so read the porting guide below, then
        install this version and run ``dkg.fleet.rollout``, or ``dkg.fleet.site``
        if you use that.
      removed_features:
        - The Python package ``dkg_tools``. Import the skill, ``dkg``.
        - The roles' task files other than ``main.yml``. In place of ``tasks_from``,
          set the role's state, or use its tags.
      security_fixes:
        - A password, token or key is masked after its word in about thirty languages
          besides English.
        - A triple whose subject, predicate or linked object holds a credential is
          refused.
        - An exclusion holds in a repository's worktrees and clones, and for a fact
          that Claude Code or Hermes saves after changing to an excluded folder.
        - Claude Code and Codex save no fact from a session that is not kept.
        - Git stages nothing of memory, since the store's folder has its own ``.gitignore``.
          Take a ``dkg-unsent/`` or an index that is already tracked out with ``git
          rm -r --cached``.
        - If a backup of an agent's settings lies in a git repository, it is listed
          in that repository's ``.git/info/exclude``.
        - 'Mode B''s stored results are masked, erased with their turns, and deleted
          after seven days or ``retention_days`` although no further task comes. During
          a pause, in an excluded folder or with ``store_turns: false`` no answer
          is stored, and a repeated task gets ``result_not_kept``.'
        - The node's Connect button no longer opens publishing or graph administration
          when it rewrites ``dkg.json``.
        - The skill saves no fact from a Prime Agent 0.8 session under ``--no-session``.
        - '``prime_transcripts_info`` neither returns nor searches the text of an
          excluded or paused session, and logs the text that it returns in check mode
          too.'
        - 'dkg_node and every adapter - create the personal graph with ``private:
          true``, before anything else touches it. Earlier releases created it so
          that the node announced it to the network, with the wallet''s address. No
          turn or fact was sent.'
    fragments:
      - agents-report.yml
      - knowledge-teams.yml
      - memory-archive.yml
      - node-backup.yml
      - node-deep-erase.yml
      - node-personal-graph.yml
      - node-service.yml
      - notice-privacy.yml
      - one-runtime.yml
      - policy-accounts.yml
      - policy-closed-defaults.yml
      - projects.yml
      - readers.yml
      - recall.yml
      - store.yml
    modules:
      - description: Connect an account's agents to its memory and its DKG node, or
          take the connection out
        name: dkg_adapter
        namespace: ''
      - description: Find out whether an account's agents have their memory and chat,
          and what mends it if not
        name: dkg_health
        namespace: ''
    release_date: '2026-12-31'
