---
release_summary: >-
  Seven agents share one memory, which works with no node. A session starts where its project was left, a failing command
  gets the fix that worked before, and every agent knows your organisation's conventions. The report shows how much that is
  used. All that 1.0.0 and 1.1.0 stored still opens. Several defaults are now closed, so read the porting guide below, then
  install this version and run ``dkg.fleet.rollout``, or ``dkg.fleet.site`` if you use that.
major_changes:
  - >-
    ``dkg_agents`` takes ``gemini``, ``copilot`` and ``opencode``, which are connected only where they are installed, and
    ``auto``, for whichever of the seven an account has.
  - The report shows how many accounts use memory, and how often it helps, in totals of at least five accounts.
minor_changes:
  - A rollout's lists stay in the report until the next rollout, and the page offers the playbook that mends a cause.
breaking_changes:
  - >-
    report - a host that fails the gate or refuses the login has the condition ``attention``, and no longer ``offline``.
    To keep sleeping laptops out of that count, add ``unreachable`` to ``dkg_report_require``.
  - report - a cause has a new id, which stays the same from run to run. Make saved links with ``cause:`` again.
  - >-
    From 1.0.0 - on a chat platform, Hermes gives memory and DKG tools only to those in ``hermes_adapter_chat_owners``, in
    a direct chat. List them there, and have other chats start anew with ``/new``.
  - >-
    From 1.0.0 - a host whose node cannot keep a copy of memory is ``degraded``, and fails a rollout's gate. Run
    ``dkg.fleet.report`` first, and mend the hosts whose check ``memory`` fails.
bugfixes:
  - report - the copied ``--limit`` has exactly the hosts that the filters say, and an exclusion takes out the whole host.
  - report - a pulled file with an impossible date is left out, and no longer stops the report.
known_issues:
  - What 1.0.0 stored has no origin, and the node's copy of it is masked by that release's fewer rules.
  - The report finds an unlisted install of 1.0.0 only in the agent's usual folder.
