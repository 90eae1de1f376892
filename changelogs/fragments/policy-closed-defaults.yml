---
breaking_changes:
  - >-
    hermes_adapter - ``allow_direct_publish`` defaults to false, as for the other agents. For the old behaviour, set
    ``hermes_adapter_allow_direct_publish: true``.
  - >-
    hermes_adapter - ``allow_context_graph_admin_tools`` defaults to false, as for the other agents. For the old behaviour,
    set ``hermes_adapter_allow_context_graph_admin_tools: true``.
  - >-
    All adapters - ``allow_sharing`` defaults to the account's team graphs, and so is closed without a team. For the old
    behaviour, set ``dkg_policy: {allow_sharing: true}``.
  - >-
    All adapters - ``allow_messaging`` defaults to false. For the old behaviour, set ``dkg_policy: {allow_messaging: true}``.
  - >-
    All adapters - ``recall_from`` defaults to ``project``. For the old behaviour, set ``dkg_policy: {recall_from: all}``.
  - >-
    hermes_adapter - Hermes' environment and ``.env`` can close a guard but no longer open one, and their import roots
    narrow ``import_roots`` rather than replace it. Set the role's variable instead, such as
    ``hermes_adapter_import_roots: [~/src]``.
minor_changes:
  - An upgrade or a takeover warns once of what it closes, in check mode too, and names the variables that keep it open.
security_fixes:
  - The node's Connect button no longer opens publishing or graph administration when it rewrites ``dkg.json``.
bugfixes:
  - In a guard's environment variable, ``on`` means the same as ``1``, ``true`` and ``yes`` to the agents and to health.
