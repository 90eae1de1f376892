---
minor_changes:
  - prime_adapter - chat and stored turns work on Prime Agent 0.10, which loads no extensions, through the service
    ``dkg-fleet serve``. The option ``service`` (``prime_adapter_service``) is ``auto``, which installs it as a systemd
    user unit or a launchd agent where such an agent is found. The result ``service`` says how it stands.
  - prime_health - the new check ``service`` says whether the service runs and can work. The check ``agent`` asks for the
    service, where it asked for a downgrade.
  - prime_adapter - the skill's description tells the model when to search memory, and a share, publish or import that
    outlasts its cell is not sent again when the model repeats the call.
bugfixes:
  - prime_adapter, prime_health - Prime Agent is also found under fnm, asdf, mise, pnpm, Volta, and nvm in an XDG folder.
