"""Machines that upstream's CLI set up, and the buttons of the node's UI."""

import json

import pytest

from tests.support.homes import FIXTURES, read_json, write
from tests.support.prime import converge, extensions, health

pytestmark = pytest.mark.usefixtures("loaders_only")


@pytest.fixture
def upstream(home, node):
    for name, path in {
        "settings.json": home.settings,
        "setup-state.json": home.state_file,
        "dkg.json": home.config,
    }.items():
        text = (FIXTURES / "upstream-prime" / name).read_text()
        write(path, text.replace("/home/dev", str(home.path)).replace("http://127.0.0.1:9200", node.url))
    return home


def test_it_converges_to_one_entry_and_keeps_the_first_snapshot(upstream):
    first = read_json(upstream.state_file)
    assert converge(upstream)["status"] == "configured"
    assert extensions(upstream) == [*first["priorSettings"]["extensionsSnapshot"], str(upstream.entry)]
    state = read_json(upstream.state_file)
    assert (state["priorSettings"], state["installedAt"]) == (first["priorSettings"], first["installedAt"])
    assert health(upstream)["status"] == "idle"


@pytest.mark.parametrize("take_over_first", [True, False])
def test_removal_leaves_the_developers_settings(upstream, take_over_first):
    expected = {
        **read_json(upstream.settings),
        "extensions": read_json(upstream.state_file)["priorSettings"]["extensionsSnapshot"],
    }
    if take_over_first:
        converge(upstream)
    converge(upstream, state="absent")
    assert (read_json(upstream.settings), upstream.state_dir.exists()) == (expected, False)


@pytest.mark.parametrize("button", ["press_connect", "press_disconnect"])
def test_a_button_in_the_nodes_ui_is_noticed_and_undone(home, node, button):
    write(home.settings, {"extensions": ["a.ts"]})
    converge(home, config={"context_graph": "team"})
    first = read_json(home.state_file)["priorSettings"]
    getattr(node, button)()
    assert health(home)["status"] in ("drifted", "disconnected")

    converge(home)

    assert extensions(home) == ["a.ts", str(home.entry)]
    assert read_json(home.state_file)["priorSettings"] == first
    assert (read_json(home.config)["context_graph"], health(home)["status"]) == ("team", "idle")


def test_deregistering_does_not_let_the_node_rewrite_the_settings(home, node):
    original = json.dumps({"extensions": ["a.ts", 7]}, indent="\t")
    write(home.settings, original)
    converge(home)
    write(home.settings, home.settings.read_text().replace("a.ts", "b.ts"))
    converge(home, state="disconnected")
    assert home.settings.read_text() == original.replace("a.ts", "b.ts")
