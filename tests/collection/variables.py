"""docs/variables.md, from the roles' argument specs. `make docs` writes it."""

import json
import re

import yaml

from tests.support.homes import ROOT

PATH = ROOT / "docs/variables.md"
ROLES = ("prime_adapter", "hermes_adapter", "dkg_node")
INTRODUCTION = """\
# Variables

Made by `make docs` from each role's argument spec. The variables of the playbooks themselves are in the
[guide](guide.md), and `ansible-doc dkg.fleet.MODULE` describes a module's options and results.
"""


def page():
    return INTRODUCTION + "".join(map(_section, ROLES))


def _section(role):
    spec = yaml.safe_load((ROOT / "roles" / role / "meta/argument_specs.yml").read_bytes())["argument_specs"]["main"]
    table = ["| Variable | Default | Meaning |", "|---|---|---|", *_rows(spec["options"])]
    return "\n".join(["", f"## Role `{role}`", "", _markdown(spec["description"]), "", *table, ""])


def _rows(options, prefix=""):
    for name, option in options.items():
        default = f"`{json.dumps(option['default'])}`" if "default" in option else "unset"
        choices = f" One of {', '.join(f'`{one}`' for one in option['choices'])}." if "choices" in option else ""
        yield f"| `{prefix}{name}` | {default} | {_markdown(option['description'])}{choices} |"
        yield from _rows(option.get("options", {}), f"{prefix}{name}.")


def _markdown(description):
    text = description if isinstance(description, str) else " ".join(description)
    return re.sub(r"\b(?:RV|[CEMOV])\(([^)]*)\)", r"`\1`", text.strip())


if __name__ == "__main__":
    PATH.write_text(page())
