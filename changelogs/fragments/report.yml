minor_changes:
  - prime_health, hermes_health - return ``versions``, ``policy`` and ``flag_reasons``, and the flags ``outdated`` and ``noncompliant``.
  - report, rollout - rows have versions, policy and flags, and ``dkg_report_forbid`` and ``dkg_rollout_forbid`` gate on the flags.
  - report - keep each host's last known state, so that ``--limit`` drops no row, and merge what ``ansible-pull`` hosts wrote (``dkg_report_merge``).
  - report - find installs that the inventory does not name. Where users are listed this becomes root, unless ``dkg_report_search_as_root`` is false.
  - report - also write Prometheus text and JUnit XML.
  - report - the page and the terminal count hosts, group the causes with their fixes, and put faults before offline laptops.
bugfixes:
  - report, rollout - a failed gate is charged to the hosts that failed it, and no longer to the first host.
  - report, rollout - a laptop that drops while its ssh connection is open is ``unreachable`` within a minute.
  - report - a host that an earlier play lost has its row, a host whose Python does not start says why, and a wanted removal gets no advice to install again.
  - prime_health, hermes_health - an edit of a name or of ``memory_mode`` that the operator left unset is no drift, since the next run keeps it.
