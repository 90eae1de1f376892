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
