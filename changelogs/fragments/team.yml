---
major_changes:
  - The playbook ``dkg.fleet.team`` and the module ``dkg_context_graph`` make a private graph for each of ``dkg_teams``,
    and keep its members to the inventory. ``site`` joins the teams and sets ``team_graphs``, ``offboard`` leaves them,
    and health has the check ``team``.
