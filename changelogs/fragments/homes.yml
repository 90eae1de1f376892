---
minor_changes:
  - prime_adapter, hermes_adapter - the new result ``displaced``, and a warning, name each value of the developer's that
    a run replaces.
  - hermes_adapter - a generated ``API_SERVER_KEY`` starts with ``dkgfleet_``, so that it is known as ours without a record.
security_fixes:
  - hermes_health, prime_health, prime_message - the gateway's key and a bridge's token go only to a port that is seen
    to be this account's. On macOS they went to whichever account had the port.
  - hermes_adapter - a cloned profile or a copied home gets an ``API_SERVER_KEY`` of its own, in place of its original's.
bugfixes:
  - hermes_adapter - removal brings back the developer's latest memory provider, not the first that was replaced.
    ``provider_swap`` names that one, and each new choice gets a backup.
  - hermes_adapter, hermes_health - a clone, and files restored from a backup, are ``drifted`` and are cleaned up by ``absent``.
  - hermes_adapter, hermes_health - a byte order mark before a setting of the API server in ``.env`` is ``degraded``.
  - prime_adapter - an extension that merely lies in a folder named ``adapter-prime-agent`` stays, and an adapter of the
    developer's own comes back on removal.
  - prime_adapter, hermes_adapter - a home that was renamed or copied converges on its own node, and health on it sends
    nothing to the old home's.
  - prime_adapter, hermes_adapter - ``.DS_Store`` no longer keeps a folder of ours from being removed.
  - On macOS, edits keep ACLs and extended attributes, writes use ``F_FULLFSYNC``, and zombies, a gateway's recycled pid
    and a wildcard listener on the node's port are seen.
  - prime_adapter, hermes_adapter - a name in ``dkg.json`` that was deleted on the host, or edited into one that is not
    allowed, gets its installed value back. A ``dkg.json`` that no longer parses is kept as ``dkg.json.rejected``.
