"""config.yaml, as people and Hermes write it."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils._agents.hermes import settings as edits
from plugins.module_utils._setup.yaml_document import YamlDocument
from tests.hermes.support import MEM0, UPSTREAM, converge, refusal, round_trip, run, without_backups
from tests.support.homes import read_json, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("node", "loaders_only")]

TOOLS_ONLY = {"memory_mode": "tools-only"}
CASES = {case["name"]: case["config"] for case in read_json(UPSTREAM / "yaml-cases.json")}
AMBIGUOUS = CASES.pop("duplicate-memory-key")
CASES |= {
    "empty": "",
    "comments-only": "# nothing yet",
    "document-start": "---\n",
    "null-document": "null\n",
    "empty-flow-section": "memory: {}\n",
    "empty-section": "memory:\nmodel: m\n",
    "null-section": "memory: ~ # later\n",
    "bare-provider": "memory:\n  provider:\n  a: 1\n",
    "no-final-newline": "model: m",
    "ends-in-block-scalar": "prompt: |\n  Be brief.",
    "indented-document": "  model: m\n",
    "json": '{\n  "model": "m",\n  "memory": {"a": 1}\n}\n',
    "provider-twice": "memory:\n  provider: a\n  provider: b\n",
    "provider-below": "memory:\n  provider:\n    honcho\n",
    "block-scalar": "memory:\n  provider: >-\n    honcho\n\nmodel: m\n",
    "quoted-with-space": 'memory:\n  provider: "my provider"\n',
    "variable": "memory:\n  provider: ${MEMORY}\n",
    "merge-key": "base: &b\n  provider: honcho\nmemory:\n  <<: *b\n",
    "aliased-name": "name: &n honcho\nmemory:\n  provider: *n\n",
    "non-ascii": "name: Zo\xeb \U0001f600\nmemory:\n  provider: honcho\n",
    "odd-values": "a: 1e999\nb: .nan\nc: '{{ 7*7 }}'\nd: 2026-01-02\ne: 012\n",
    "other-plugins": "plugins:\n  enabled:\n  - a # first\n  - b\n",
    "flow-plugins": "plugins: {enabled: [a]}\n",
    "no-plugins-enabled": "plugins:\n  enabled: []\n",
}


def read(text):
    return yaml.safe_load(text.encode() if isinstance(text, str) else text) or {}


def with_value(values, section, key, value):
    return {**values, section: {**(values.get(section) or {}), key: value}}


@pytest.mark.parametrize("text", CASES.values(), ids=CASES)
def test_only_the_provider_changes_and_removal_is_exact(home, profile, text):
    write(profile.settings, text, 0o640)
    installed, _ = round_trip(home, profile)
    assert read(installed) == with_value(read(text), "memory", "provider", "dkg")
    assert (b"\r\n" in installed) == ("\r\n" in text)
    assert [path.read_bytes() for path in profile.backups] == [text.encode()]


@pytest.mark.parametrize("text", CASES.values(), ids=CASES)
def test_tools_only_enables_the_plugin_and_removal_is_exact(home, profile, text):
    if "dkg" in text:
        text = text.replace("dkg", "other")
    write(profile.settings, text)
    installed, _ = round_trip(home, profile, config=TOOLS_ONLY)
    others = (read(text).get("plugins") or {}).get("enabled", [])
    assert read(installed) == with_value(read(text), "plugins", "enabled", ["dkg", *others])


@pytest.mark.parametrize("text", CASES.values(), ids=CASES)
def test_a_rewrite_by_hermes_is_no_drift_and_removal_gives_the_same_values(home, profile, text):
    write(profile.settings, text)
    run(home).succeeded()
    profile.rewrite_as_hermes_does(display={"skin": "mono"})
    assert not run(home)["changed"]
    run(home, state="absent").succeeded()
    assert profile.values == {**read(text), "display": {"skin": "mono"}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (AMBIGUOUS, "line 3, column 1: memory is there twice"),
        ("memory: &m\n  provider: a\nother: *m\n", "cannot be changed without changing something else"),
        ("memory: [a]\n", "line 1, column 1: memory is not a mapping"),
        ("memory:\n  provider: [a]\n", "line 2, column 3: memory.provider is not a name"),
        ("- a\n", "the top level is not a mapping"),
        ("a: 1\n---\nb: 2\n", "line 2, column 1: this is not valid YAML"),
        ("a: 1\n\tkey: sk-neighbour\n", "line 2, column 1: this is not valid YAML"),
        ("key: !sk-neighbour x\n", "line 1, column 6: this is not valid YAML"),
        ("a: 2026-13-45\n", "this is not valid YAML"),
        ("a: Zo\xeb\n".encode("latin-1"), "line 1, column 6: this is not valid YAML"),
        ("a: 1\n".encode("utf-16"), "saved as UTF-8"),
        ("a: " + "[" * 500 + "]" * 500, "nested deeper than the limit"),
        ("a: &a [*a]\n", "aliases stand for more than the limit"),
        ("# " + "x" * 2**20, "larger than the limit of 1 MiB"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_what_cannot_be_edited_safely_is_refused_untouched(home, profile, text, cause):
    write(profile.settings, text)
    message = refusal(home)
    assert str(profile.settings) in message
    assert cause in message
    assert "sk-neighbour" not in message


def test_a_new_key_follows_the_files_indentation(home, profile):
    write(profile.settings, "model:\n    name: m\n")
    assert round_trip(home, profile)[0] == b"model:\n    name: m\nmemory:\n    provider: dkg\n"


def test_the_swap_is_reported_and_the_first_snapshot_stays(home, profile):
    write(profile.settings, MEM0)
    swap = converge(home)["provider_swap"]
    assert swap == {"previous_provider": "mem0", "backup_path": str(profile.backups[0])}
    first = profile.state["priorMemoryProvider"]
    write(profile.settings, MEM0.replace("'mem0'", "third"))
    converge(home)
    assert (profile.provider, profile.state["priorMemoryProvider"]) == ("dkg", first)
    assert converge(home, state="absent")["restore"] == "surgical"
    assert profile.settings.read_text() == MEM0.replace("'mem0'", "third")


def test_a_provider_that_is_first_replaced_on_a_later_run_is_the_one_that_comes_back(home, profile):
    write(profile.settings, "model: m\n")
    converge(home)
    write(profile.settings, MEM0)
    converge(home)
    assert profile.state["priorMemoryProvider"]["configBackupPath"] == str(profile.backups[-1])
    assert profile.backups[-1].read_text() == MEM0
    converge(home, state="absent")
    assert profile.settings.read_text() == MEM0


@pytest.mark.parametrize("choice", ["third", "''"])
def test_a_later_choice_of_the_developers_stays(home, profile, choice):
    write(profile.settings, MEM0)
    converge(home)
    chosen = write(profile.settings, MEM0.replace("'mem0'", choice)).read_text()
    result = converge(home, state="absent")
    assert (profile.settings.read_text(), result["restore"]) == (chosen, "noop")
    assert ("chosen the memory provider third" in result.warnings) == (choice == "third")


def test_later_edits_around_ours_stay(home, profile):
    write(profile.settings, "model: m\n")
    converge(home, config=TOOLS_ONLY)
    converge(home, config={"memory_mode": "primary"})
    write(profile.settings, "# new\n" + profile.settings.read_text() + "  memory_char_limit: 9\n")
    converge(home, state="absent")
    assert profile.settings.read_text() == "# new\nmodel: m\nmemory:\n  memory_char_limit: 9\n"


def test_plugins_that_were_enabled_since_stay(home, profile):
    converge(home, config=TOOLS_ONLY)
    profile.rewrite_as_hermes_does(plugins={"enabled": ["a", "dkg", "z"]})
    converge(home, state="absent")
    assert profile.values == {"plugins": {"enabled": ["a", "z"]}}


def test_preserve_provider_refuses_only_another_provider(home, profile):
    write(profile.settings, MEM0)
    assert "elects the memory provider mem0" in refusal(home, preserve_provider=True)
    converge(home, preserve_provider=True, config=TOOLS_ONLY)
    profile.rewrite_as_hermes_does(memory={"provider": ""})
    converge(home, preserve_provider=True, config={"memory_mode": "primary"})
    assert profile.provider == "dkg"


@pytest.mark.parametrize("restore", [False, True])
@pytest.mark.parametrize("reconnect", [False, True])
def test_a_disconnect_restores_only_when_asked_and_removal_always_does(home, profile, node, restore, reconnect):
    write(profile.settings, MEM0)
    before = home.snapshot()
    converge(home)
    assert converge(home, state="disconnected", restore_provider=restore)["status"] == "disconnected"
    assert profile.provider == ("mem0" if restore else "")
    assert profile.plugin.exists()
    assert not node.integration("hermes")["enabled"]
    if reconnect:
        assert converge(home)["status"] == "configured"
        assert profile.provider == "dkg"
    converge(home, state="absent")
    assert without_backups(home.snapshot()) == before


def test_changing_the_mode_moves_the_election_both_ways(home, profile):
    write(profile.settings, MEM0)
    converge(home)
    converge(home, config=TOOLS_ONLY)
    assert (profile.provider, profile.values["plugins"]) == ("mem0", {"enabled": ["dkg"]})
    converge(home)
    assert (profile.provider, profile.values["plugins"]) == ("mem0", {"enabled": ["dkg"]})
    converge(home, config={"memory_mode": "primary"})
    assert (profile.provider, "plugins" in profile.values) == ("dkg", False)
    converge(home, state="absent")
    assert profile.settings.read_text() == MEM0


def test_a_file_that_no_longer_parses_is_kept_and_replaced_by_the_backup(home, profile):
    write(profile.settings, MEM0)
    converge(home)
    broken = write(profile.settings, profile.settings.read_text() + "a: [").read_text()
    assert converge(home, state="absent")["restore"] == "backup-file"
    assert profile.settings.read_text() == MEM0
    assert [path.read_text() for path in profile.path.glob("config.yaml.rejected.*")] == [broken]


@pytest.mark.parametrize("damage", [b"", b"{", b"[]", None])
@pytest.mark.parametrize("rerun", [False, True])
def test_a_lost_state_does_not_lose_the_provider(home, profile, damage, rerun):
    write(profile.settings, MEM0)
    converge(home)
    profile.state_file.unlink() if damage is None else write(profile.state_file, damage)
    if rerun:
        converge(home)
    converge(home, state="absent")
    assert not profile.env.exists()
    assert profile.settings.read_text() == MEM0
    assert not profile.plugin.exists()


def test_an_overlay_that_pins_another_provider_is_reported(home, profile, tmp_path):
    write(tmp_path / "etc" / "config.yaml", "memory: {provider: honcho}\n")
    result = converge(home, environment={"HERMES_MANAGED_DIR": str(tmp_path / "etc")})
    assert result["status"] == "degraded"
    assert "pins memory.provider to honcho" in result.warnings


def test_a_managed_install_is_reported_and_its_files_are_left_alone(home, profile):
    write(profile.settings, MEM0)
    write(profile.path / ".managed", "")
    result = converge(home)
    assert result["status"] == "degraded"
    assert "managed by a package manager" in result.warnings
    assert (profile.settings.read_text(), profile.env.exists()) == (MEM0, False)
    write(profile.settings, MEM0.replace("mem0", "dkg"))
    write(profile.env, "API_SERVER_KEY=from-the-package-0123456789\n")
    assert converge(home)["status"] == "configured"
    assert "still selects dkg" in converge(home, state="absent").warnings


_WORDS = st.sampled_from(
    ["memory", "provider", "plugins", "enabled", "a", "Zo\xeb\U0001f600", "x: y", "two\nlines", ""]
)
_VALUES = st.recursive(
    _WORDS | st.none() | st.integers(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_WORDS, inner, max_size=3),
    max_leaves=5,
)
_OTHERS = st.dictionaries(st.sampled_from(["a", "model", "extra"]), _VALUES, max_size=2)
_SECTIONS = {
    "memory": st.none() | st.fixed_dictionaries({}, optional={"a": _VALUES, "provider": _WORDS | st.none()}),
    "plugins": st.none() | st.fixed_dictionaries({}, optional={"enabled": st.none() | st.lists(_WORDS), "z": _VALUES}),
}
_STYLES = st.fixed_dictionaries(
    {
        "default_flow_style": st.sampled_from([True, False, None]),
        "default_style": st.sampled_from([None, '"']),
        "indent": st.integers(2, 5),
        "width": st.sampled_from([20, 80]),
        "line_break": st.sampled_from(["\n", "\r\n"]),
        **dict.fromkeys(["allow_unicode", "explicit_start", "explicit_end", "sort_keys"], st.booleans()),
    }
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(_OTHERS, st.fixed_dictionaries({}, optional=_SECTIONS), _STYLES, st.booleans())
def test_any_document_makes_the_round_trip(others, sections, style, has_final_newline):
    text = yaml.safe_dump({**sections, **others}, **style)
    original = YamlDocument.parse((text if has_final_newline else text.rstrip("\r\n")).encode())

    elected, undo = edits.select(original)
    assert read(elected.content) == with_value(original.value, "memory", "provider", "dkg")
    assert edits.deselect(elected, undo).content == original.content

    enabled, undo = edits.enable(original)
    assert read(enabled.content)["plugins"]["enabled"][0] == "dkg"
    assert edits.disable(enabled, undo).content == original.content
