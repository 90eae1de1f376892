"""Codex warns if config.toml and hooks.json both have hooks, so ours go where the developer's are."""

import tomllib

import pytest

from plugins.module_utils._shared.connections import CODEX
from tests.support.coding_adapters import THEIR_HOOK, THEIR_HOOKS, THEIR_TOML_HOOK, Adapter
from tests.support.homes import write

pytestmark = pytest.mark.slow


@pytest.fixture
def codex(home, node):
    return Adapter("codex", home)


def events_in_toml(codex):
    hooks = tomllib.loads(codex.servers_file.read_text("utf-8-sig")).get("hooks", {})
    return [event for event, ours in CODEX.hook_groups.items() for group in hooks.get(event, []) if group == ours]


@pytest.mark.parametrize(
    "text",
    [THEIR_TOML_HOOK, "\ufeff" + THEIR_TOML_HOOK.replace("\n", "\r\n").rstrip(), f"{THEIR_TOML_HOOK}\n[tui]\n# last\n"],
    ids=["plain", "from Windows", "not last"],
)
def test_ours_join_those_in_config_toml_and_leave_it_byte_for_byte(codex, text):
    write(codex.servers_file, text)
    before = codex.snapshot()
    codex.converge()
    assert (events_in_toml(codex), codex.settings.exists(), list(codex.health().failing)) == (
        [*CODEX.hook_groups],
        False,
        ["trust"],
    )

    write(codex.servers_file, codex.servers_file.read_bytes().replace(b"timeout = 10", b"timeout = 1", 1))
    assert codex.health()["status"] == "drifted"
    codex.converge()
    assert events_in_toml(codex) == [*CODEX.hook_groups]
    codex.converge(config={"memory_mode": "tools-only"})
    assert events_in_toml(codex) == []
    codex.run(config={"memory_mode": "hooks"}).succeeded()
    codex.converge(state="absent")
    assert codex.snapshot() == before


def test_ours_follow_the_developers_from_file_to_file(codex):
    codex.run().succeeded()
    write(codex.servers_file, THEIR_TOML_HOOK + codex.servers_file.read_text())
    assert "has not been told to trust" in codex.converge().warnings
    assert (events_in_toml(codex), codex.settings.exists()) == ([*CODEX.hook_groups], False)

    write(codex.settings, {"hooks": {"Stop": [THEIR_HOOK]}})
    assert codex.run()["steps"] == [], "the warning is then none of our doing"
    write(codex.servers_file, codex.servers_file.read_text().removeprefix(THEIR_TOML_HOOK))
    codex.converge()
    assert (events_in_toml(codex), codex.is_hooked_up) == ([], True)


@pytest.mark.parametrize("has_both", [False, True])
def test_hooks_json_gets_them_if_it_has_some_or_config_toml_cannot(codex, has_both):
    write(codex.servers_file, THEIR_TOML_HOOK if has_both else '[hooks]\nStop = [{hooks = [{type = "command"}]}]\n')
    if has_both:
        write(codex.settings, THEIR_HOOKS)
    assert ("Codex will warn" in codex.converge().warnings, codex.is_hooked_up) == (not has_both, True)
