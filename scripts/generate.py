"""All that `make docs` writes from the table of agents: schemas, the roles' specs, defaults and templates, and docs."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from plugins.module_utils._agents.table import AGENTS
from plugins.plugin_utils._config import config_schema
from plugins.plugin_utils._role import agent_role_options

ROOT = Path(__file__).resolve().parents[1]
MADE = "Made by `make docs` from the settings in _shared/config.py and the options in _agents/table.py."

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


def files() -> dict[Path, str]:
    """The text of each, by its path."""
    made = {path: text for name in AGENTS for path, text in _agent_files(name)}
    specs = {folder: folder / "meta/argument_specs.yml" for folder in sorted(ROOT.glob("roles/*"), key=_rank)}
    roles = [_describe(folder.name, made.get(path) or path.read_text()) for folder, path in specs.items()]
    sections = ("\n## Role `{role}`\n\n{description}\n\n{table}\n".format_map(role) for role in roles)
    readmes = {ROOT / "roles" / role["role"] / "README.md": README.format_map(role) for role in roles}
    return {**made, ROOT / "docs/variables.md": INTRODUCTION + "".join(sections), **readmes}


class _Dumper(yaml.SafeDumper):
    """With lists indented, as ansible-lint wants them, and no anchors."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow)

    def ignore_aliases(self, data: object) -> bool:
        return True


def _agent_files(name: str) -> Iterator[tuple[Path, str]]:
    yield ROOT / f"schemas/{name}-config.schema.json", json.dumps(config_schema(name), indent=2) + "\n"
    role, title, options = ROOT / "roles" / f"{name}_adapter", AGENTS[name].title, agent_role_options(name)
    if not role.exists():
        return
    spec = {
        "short_description": f"Connect {title} to the machine's DKG node",
        "description": [
            f"Runs M(dkg.fleet.dkg_adapter) for {title} alone, once for each account.",
            f"Sets C({role.name}_result), a list with what M(dkg.fleet.{role.name}) returns for each account"
            f"{' and profile' * AGENTS[name].has_profiles}.",
            "A key of C(dkg.json) whose variable you do not set is taken from C(dkg_agent_policy), then C(dkg_policy).",
        ],
        "options": {key: {part: one[part] for part in one if part != "version_added"} for key, one in options.items()},
    }
    text = yaml.dump({"argument_specs": {"main": spec}}, Dumper=_Dumper, sort_keys=False, width=110)
    yield role / "meta/argument_specs.yml", f"---\n# {MADE}\n{text}"

    defaults = "".join(f"{key}: {_default(name, key, one.get('default'))}\n" for key, one in options.items())
    about = "meta/argument_specs.yml describes each variable. Null leaves the choice to the policy or the host."
    header = f"---\n# {MADE}\n# {about}\n"
    yield role / "defaults/main.yml", header + defaults

    lines = "".join(f'  "{key}": {{{{ {role.name}_{key} | to_json }}}},\n' for key in AGENTS[name].keys)
    comment = (
        f"{{# dkg.json for {title}. A variable that is unset has the policy's value here. A key that is still null is\n"
        f"   filled in on the host, or gets its default.\n   {MADE} #}}\n"
    )
    yield role / "templates/dkg.json.j2", f'{comment}{{\n{lines}  "managedBy": "dkg.fleet"\n}}\n'


def _default(agent: str, variable: str, value: object) -> str:
    key, literal = variable.removeprefix(f"{agent}_adapter_"), json.dumps(value).replace('"', "'")
    if key == "state":
        return f'"{{{{ dkg_adapter_state | default({literal}) }}}}"'
    if key in AGENTS[agent].keys and value is not None:
        return f">-\n  {{{{ dkg_agent_policy.{agent}.{key} | default(dkg_policy.{key}) | default({literal}) }}}}"
    return literal.strip("'")


def _rank(role: Path) -> int:
    return [*(f"{name}_adapter" for name in ("dkg", *AGENTS)), "dkg_node"].index(role.name)


def _describe(role: str, text: str) -> dict[str, str]:
    spec = yaml.safe_load(text)["argument_specs"]["main"]
    return {
        "role": role,
        "summary": spec["short_description"],
        "description": _markdown(spec["description"]),
        "table": "\n".join(["| Variable | Default | Meaning |", "|---|---|---|", *_rows(spec["options"])]),
    }


def _rows(options: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, option in options.items():
        default = f"`{json.dumps(option['default'])}`" if "default" in option else "unset"
        choices = f" One of {', '.join(f'`{one}`' for one in option['choices'])}." if "choices" in option else ""
        yield f"| `{prefix}{name}` | {default} | {_markdown(option['description'])}{choices} |"
        yield from _rows(option.get("options", {}), f"{prefix}{name}.")


def _markdown(description: str | list[str]) -> str:
    text = description if isinstance(description, str) else " ".join(description)
    return re.sub(r"\b(?:RV|[CEMOV])\(([^)]*)\)", r"`\1`", text.strip())


if __name__ == "__main__":
    for path, text in files().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
