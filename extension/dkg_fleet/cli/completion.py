"""Scripts with which a shell completes the verbs and their options."""

from __future__ import annotations

import re
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator

from ..shared.paths import COMMAND
from . import table
from .verb import Verb

SHELLS = ("bash", "zsh", "fish")

_BASH = """\
_dkg_fleet() {{
  local words="" typed="${{COMP_WORDS[COMP_CWORD]}}"
  if [ "$COMP_CWORD" = 1 ]; then
    words="{verbs} --help --version"
  elif [[ "$typed" == -* ]]; then
    case "${{COMP_WORDS[1]}}" in
{cases}
    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "$typed"))
}}
complete -o default -F _dkg_fleet {command}"""
_BASH_IN_ZSH = "autoload -U +X bashcompinit && bashcompinit"


def script(shell: str, verbs: Iterable[Verb]) -> Iterator[str]:
    options = {verb.name: _options_of(verb) for verb in verbs}
    if shell == "fish":
        yield f"complete -c {COMMAND} -f -n __fish_use_subcommand -a '{' '.join(options)}'"
        for verb, names in options.items():
            flags = " ".join(f"-l {name.removeprefix('--')}" for name in names)
            yield f"complete -c {COMMAND} -n '__fish_seen_subcommand_from {verb}' {flags}"
        return
    if shell == "zsh":
        yield _BASH_IN_ZSH
    cases = "\n".join(f'      {verb}) words="{" ".join(names)}" ;;' for verb, names in options.items())
    yield from _BASH.format(command=COMMAND, verbs=" ".join(options), cases=cases).splitlines()


def _options_of(verb: Verb) -> list[str]:
    parser = ArgumentParser(verb.name)
    table.declare_options(parser, verb)
    return [*re.findall(r"--[\w-]+", parser.format_usage()), "--help"]
