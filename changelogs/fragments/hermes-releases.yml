---
minor_changes:
  - hermes_health - finds Hermes in its new layout and under Homebrew, uv, pipx and Nix. The check ``agent`` gives its
    version, and advises if that is not known. The check ``served`` says whether a shared gateway serves the profile.
  - hermes_adapter - a ``config.yaml`` with a repeated key is refused where the installed Hermes would ignore the file.
  - prismer_dispatch - check mode reports no change, and no longer returns ``skipped``, which ansible-core is retiring.
bugfixes:
  - hermes_adapter - on a gateway that serves several profiles, setup took a named profile's bots offline. Such a profile
    now gets the shared address, and the lines that were written into its ``.env`` are taken out. Restart the gateway.
