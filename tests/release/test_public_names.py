"""Every public name of each release is still there. The names are read from it, so there is no list to keep."""

import json
import re

import pytest
import yaml

from tests.hermes.real import answers, fetch, free_url
from tests.release.releases import in_skill
from tests.support.agents import Agent, wait_for
from tests.support.bridge import Bridge
from tests.support.homes import Home, read_json

_DESCRIBE_TOOLS = """
import inspect, json, sys, dkg
table = sys.modules.get("dkg_fleet.tools.table") or __import__("dkg_tools")
functions = {name: getattr(dkg, name) for name in dkg.__all__ if inspect.iscoroutinefunction(getattr(dkg, name))}
print(json.dumps({
    "exports": [f"dkg.{name}" for name in dkg.__all__],
    "positions": {name: list(inspect.signature(function).parameters) for name, function in functions.items()},
    "schemas": {name: tool.schema()["parameters"] for name, tool in table.TOOLS.items()},
}))
"""


def public(paths):
    return sorted(path for path in paths if not path.name.startswith("_"))


def text_of(release, *patterns):
    return "\n".join(path.read_text() for pattern in patterns for path in release.root.glob(pattern))


def described(owner, fields):
    """What a caller may rely on, for options, results and the properties of a JSON schema alike."""
    for name, field in fields.items():
        if name.startswith("_") or not isinstance(field, dict):
            continue
        path = f"{owner}.{name}"
        yield from (f"{owner}.{spelling}" for spelling in (name, *field.get("aliases", ())))
        yield from (f"{path} may be {choice}" for choice in field.get("choices") or field.get("enum") or ())
        if field.get("required") is not True:
            yield f"{path} is optional"
        for nested in (field, field.get("items", {})):
            for key in ("options", "suboptions", "contains", "properties"):
                yield from described(path, nested.get(key, {}))


def modules(release, folder):
    names = [f"dkg.fleet.{path.stem}" for path in public(release.root.glob("plugins/modules/*.py"))]
    output = release.controller(folder).run("ansible-doc", "--json", *names).succeeded().output
    for name, page in json.loads(output[output.index("{\n") :]).items():
        yield name
        yield from described(f"option {name}", page["doc"]["options"])
        yield from described(f"result {name}", page["return"])
    for group, members in yaml.safe_load(text_of(release, "meta/runtime.yml"))["action_groups"].items():
        yield from (f"{member} in group {group}" for member in members)


def roles(release, _folder):
    for role in public(release.root.glob("roles/*")):
        for entry, spec in yaml.safe_load((role / "meta/argument_specs.yml").read_bytes())["argument_specs"].items():
            yield from described(f"{role.name}.{entry}", spec.get("options", {}))
        yield from re.findall(rf"\b{role.name}_result\b", text_of(release, f"roles/{role.name}/tasks/main.yml"))


def playbooks(release, _folder):
    yield from (path.stem for path in public(release.root.glob("playbooks/*.yml")))
    documented = set(re.findall(r"\bdkg_\w+", text_of(release, "docs/guide.md", "docs/report.md")))
    source = text_of(
        release, "playbooks/**/*.yml", "plugins/lookup/*.py", "plugins/plugin_utils/**/*.py", "roles/*/meta/*"
    )
    yield from documented.intersection(re.findall(r"\w+", source))


def tools(release, folder):
    home = Home(folder / f"home-{release.root.name}")
    home.path.mkdir()
    release.run("prime_adapter", home, register_with_node=False)
    found = in_skill(home, _DESCRIBE_TOOLS)
    yield from found["exports"]
    for name, parameters in found["positions"].items():
        yield from (f"dkg.{name} takes {parameter} at {at}" for at, parameter in enumerate(parameters))
    for name, schema in found["schemas"].items():
        yield name
        arguments = {key: {**one, "required": key in schema["required"]} for key, one in schema["properties"].items()}
        yield from described(name, arguments)


def checks(release, _folder):
    """Checks and statuses that are both documented and in the code. test_upgrade.py compares those of a real run."""
    first_column = "".join(re.findall(r"^\|[^|]*", text_of(release, "docs/troubleshooting.md"), re.MULTILINE))
    in_code = re.findall(r'"(\w+)"', text_of(release, "plugins/*_utils/**/*.py"))
    return set(re.findall(r"`(\w+)`", first_column)).intersection(in_code)


def stored_formats(release, _folder):
    for path in release.root.glob("schemas/*.json"):
        yield from described(path.name, read_json(path).get("properties", {}))


def routes(release, page):
    found = set(re.findall(r"`(GET|POST) (/\w+)`", text_of(release, f"docs/{page}.md")))
    assert len(found) > 1
    return sorted(found)


@pytest.mark.slow
@pytest.mark.parametrize("names", [modules, roles, playbooks, tools, checks, stored_formats])
def test_no_name_is_gone(old, v1_1_0, v2_0_0, new, names, tmp_path):
    promised = {name for release in (old, v1_1_0, v2_0_0) for name in names(release, tmp_path)}
    assert len(promised) > 10
    assert sorted(promised.difference(names(new, tmp_path))) == []


@pytest.mark.slow
def test_the_bridges_routes_and_the_slash_command(old, new, home, node, model):
    new.run("prime_adapter", home)
    with Agent(home, model.url) as agent:
        url = Bridge(home, agent.session_id).descriptor["bridgeUrl"]

        def status(method, path):
            return fetch(url + path, {} if method == "POST" else None, {"x-dkg-bridge-token": node.token})[0]

        assert status("GET", "/unknown") == 404
        for method, path in routes(old, "bridge"):
            assert status(method, path) == {"GET": 200, "POST": 400}[method], path
        assert "dkg" in [command["name"] for command in agent.call("get_commands")["commands"]]


@pytest.mark.slow
def test_mode_bs_routes(old, new, home, node, hermes):
    url = free_url()
    mode_b = {"enabled": True, "port": int(url.rpartition(":")[2]), "allow_unverified_peers": True}
    new.run("hermes_adapter", home, config={"gateway_url": hermes.url}, mode_b=mode_b)
    with hermes.gateway():
        wait_for(lambda: answers(url), "Mode B")
        assert fetch(f"{url}/unknown")[0] == 404
        for method, path in routes(old, "mode-b"):
            assert fetch(url + path, {} if method == "POST" else None)[0] == {"GET": 200, "POST": 400}[method], path
