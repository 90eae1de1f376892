---
major_changes:
  - >-
    ``dkg_knowledge`` gives every agent the organisation's conventions, from a folder of Markdown on the controller.
  - >-
    Removing a member moves its team to a fresh graph, with all facts, authors and dates. The host can be admitted again.
  - >-
    ``dkg-fleet share ID`` shares a stored fact or a fix, which a teammate's agent gets at that failure.
minor_changes:
  - A share that is made while the node is down waits, and is sent once. A team's facts outlive a reset of the node.
  - A host that is missing from the inventory keeps its place in a team for ``grace_days``.
breaking_changes:
  - >-
    A team's facts no longer expire after 30 days, and a run sets that on each member's node, for all of its graphs. Set
    ``expiry_days: 30`` to keep the old limit.
  - >-
    The first run moves a team from which a member was ever removed to a fresh graph. Upgrade its members in that run, with
    ``dkg.fleet.site``: an agent on release 1.1.0 would go on using the old graph.
bugfixes:
  - Sharing with a team works on DKG 10.0.7 and later, which name no owner for each subject.
