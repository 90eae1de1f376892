---
minor_changes:
  - A project is a repository's remote, else its main worktree, so worktrees and clones share their memory. A fact that
    is saved in a repository belongs to it, unless it is about the user or ``dkg_memory`` is given ``everywhere``.
  - "``exclude_paths`` and ``dkg-fleet exclude`` take glob patterns."
  - "``dkg-fleet list --hidden`` and ``forget --hidden`` show and forget the turns that a removed fact hides."
breaking_changes:
  - "``dkg_query`` and ``dkg_knowledge_asset_query`` refuse an asset that holds another project's turns or facts. To
    allow that again, set ``dkg_policy: {recall_from: all}``."
  - "The ``project`` of a new turn, in ``dkg-fleet list --json`` and in an export, is the remote's address if there is
    one. A script that needs the path finds it in the export's ``folder``."
  - "``dkg_memory`` removes one fact, and answers a text that several have with the matches. To forget many at once, run
    ``dkg-fleet forget --matching WORDS``."
  - "``erase --forgotten`` no longer takes turns that nobody has named. Those that earlier removals hid are marked hidden
    once, and stay so. To erase them too, first run ``dkg-fleet forget --hidden``."
security_fixes:
  - An exclusion holds in a repository's worktrees and clones, and for a fact that Claude Code or Hermes saves after
    changing to an excluded folder.
  - "``prime_transcripts_info`` neither returns nor searches the text of an excluded or paused session, and logs the text
    that it returns in check mode too."
  - Claude Code and Codex save no fact from a session that is not kept.
bugfixes:
  - Replacing or removing a fact no longer hides the turns that share a few of its words.
  - "``dkg-fleet pause 5ms`` is refused, and no longer taken for five minutes."
