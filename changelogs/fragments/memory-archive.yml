---
minor_changes:
  - >-
    An export ends with a line of the type ``end``, and an import refuses one that was cut short. Earlier exports still
    import. A script that reads exports has to skip that line.
  - >-
    ``dkg-fleet`` has the verbs ``add``, ``show`` and ``completion``, the option ``--version``, and the filters
    ``--project``, ``--agent``, ``--since`` and ``--kind`` for ``search`` and ``list``. It takes ``-`` for a pipe, and on
    a terminal says when it is still working.
breaking_changes:
  - >-
    An export replaces no earlier one that has something which memory lacks and nobody has erased, even with ``force``
    or ``--yes``. Import the earlier one first, or name another file.
bugfixes:
  - >-
    No query has a ``UNION``. By their source, nodes after 10.0.0-rc.10 refuse one with an aggregate, so ``search``
    failed, and turns that only the node had were not recalled.
  - An export or an erase reads all of memory from a node that caps its answers. It used to take the part.
  - An import no longer reports a fact as imported whose id memory has with another text. It leaves it out, and warns.
