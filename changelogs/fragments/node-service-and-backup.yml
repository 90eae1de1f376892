---
minor_changes:
  - dkg_node - ``service`` runs the node as a systemd user unit or a launchd agent, and ``linger`` keeps it running with
    nobody logged in.
  - dkg_node - ``state`` gains ``restarted`` and ``absent``, and the results ``version`` and ``service`` are new.
  - dkg_node - a config that the module wrote follows ``port``, ``public_name`` and the new ``auto_update``, and its node
    is restarted for that. Of those that 1.0.0 wrote, this holds for the ones with the default name.
  - dkg_node role - ``dkg_node_backup_recipients`` backs up the node's keys, and ``dkg_node_restore_key`` restores them.
  - prime_health, hermes_health - the advice ``backup`` names a mainnet or funded node whose keys have no backup.
bugfixes:
  - dkg_node - a changed ``cli_version`` restarts a running node and confirms its version. It used to leave the old one
    running.
  - dkg_node - a boot of more than 15 seconds is waited for, and a node without ``daemon.pid`` and ``api.port`` is found.
  - dkg_node - ``stopped`` also stops a supervisor whose worker has just crashed, which used to bring the node back.
  - dkg_node - a port that another program or another listed account has is refused before any write, in check mode too.
