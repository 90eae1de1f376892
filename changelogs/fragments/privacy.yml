---
major_changes:
  - The developer is told what is kept, and can see, pause, exclude and forget it with ``dkg-fleet``, ``/dkg`` and
    ``hermes dkg``. In Prime Agent, ``/dkg`` followed by any other words still searches.
minor_changes:
  - Each new turn records its project, agent and profile on the node, and its prompt is what the person typed.
  - Prime Agent's memory runs in a Python process beside each session. The health check ``python`` says if there is none.
  - The guards ``allow_sharing`` and ``allow_messaging`` cover public graphs, shared memory and messages to peers.
security_fixes:
  - Facts, triples, imported text files and messages are masked, as turns are.
  - Nothing is stored from ``--no-session``.
bugfixes:
  - A write that the node refuses or fails on no longer holds up those behind it, and a fact that is too long is refused
    before it is queued.
  - Removing a fact by a part of its text goes by whole words, so ``tea`` no longer removes a fact about a ``team``.
  - Two prompts that come through the bridge with one ``correlationId`` are both stored.
