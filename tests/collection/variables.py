"""docs/variables.md and each role's README, from the roles' argument specs. `make docs` writes them."""

import json
import re

import yaml

from tests.support.homes import ROOT

INTRODUCTION = """\
# Variables

Made by `make docs` from each role's argument spec. The variables of the playbooks themselves are in the
[guide](guide.md), and `ansible-doc dkg.fleet.MODULE` describes a module's options and results.
"""
README = """\
<!-- Made by `make docs` from meta/argument_specs.yml -->

# dkg.fleet.{role}

{summary}.

{description}

```yaml
- name: {summary}
  hosts: all
  gather_facts: false
  roles:
    - dkg.fleet.{role}
```

The collection's [guide](../../docs/guide.md) has the requirements, the ready-made playbooks and recipes.

## Variables

{table}

## License

GPL-3.0-or-later
"""


def pages():
    """The text of each page, by its path."""
    roles = [_describe(folder) for folder in sorted(ROOT.glob("roles/[!_]*"), reverse=True)]
    sections = ("\n## Role `{role}`\n\n{description}\n\n{table}\n".format_map(role) for role in roles)
    readmes = {ROOT / "roles" / role["role"] / "README.md": README.format_map(role) for role in roles}
    return {ROOT / "docs/variables.md": INTRODUCTION + "".join(sections), **readmes}


def _describe(folder):
    spec = yaml.safe_load((folder / "meta/argument_specs.yml").read_bytes())["argument_specs"]["main"]
    return {
        "role": folder.name,
        "summary": spec["short_description"],
        "description": _markdown(spec["description"]),
        "table": "\n".join(["| Variable | Default | Meaning |", "|---|---|---|", *_rows(spec["options"])]),
    }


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
    for path, text in pages().items():
        path.write_text(text)
