"""Whatever settings.json looks like, only our bytes change."""

import json

import pytest

from tests.support.homes import read_json, write
from tests.support.prime import backups, converge, extensions, health, refusal, round_trip, run

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("loaders_only")]

MIB = 1024 * 1024

# The file, and the same with our entry, which is written as @.
STYLES = {
    "tabs": ('{\n\t"a": 1\n}\n', '{\n\t"a": 1,\n\t"extensions": [\n\t\t@\n\t]\n}\n'),
    "four spaces": (
        '{\n    "extensions": [\n        "a"\n    ]\n}',
        '{\n    "extensions": [\n        "a",\n        @\n    ]\n}',
    ),
    "CRLF": ('{\r\n  "extensions": []\r\n}\r\n', '{\r\n  "extensions": [\r\n    @\r\n  ]\r\n}\r\n'),
    "one line": ('{"a": 1, "extensions": ["a"]}', '{"a": 1, "extensions": ["a", @]}'),
    "minified": ('{"a":1}', '{"a":1,"extensions":[@]}'),
    "an inline list": ('{\n  "extensions": ["a", "b"]\n}\n', '{\n  "extensions": ["a", "b", @]\n}\n'),
    "null": ('{"extensions":null}', '{"extensions":[@]}'),
    "an escaped key": ('{"\\u0065xtensions":["a"]}', '{"\\u0065xtensions":["a",@]}'),
    "a nested namesake": ('{"x":{"extensions":[]}}', '{"x":{"extensions":[]},"extensions":[@]}'),
    "another key twice": ('{"a":1,"a":2}', '{"a":1,"a":2,"extensions":[@]}'),
}


@pytest.mark.parametrize(("original", "expected"), STYLES.values(), ids=STYLES)
def test_our_item_follows_the_style(home, original, expected):
    write(home.settings, original, 0o640)
    assert round_trip(home) == expected.replace("@", json.dumps(str(home.entry))).encode()


@pytest.mark.parametrize(
    "value",
    [
        b"1e3",
        b"1e999",
        b"-0.10",
        b"9" * 23,
        pytest.param(b"9" * 5000, id="5000 digits"),
        rb'"\u00e9\/"',
        rb'"\ud83d"',
        b'"{{ 7*7 }}"',
        b'"caf\xe9"',
    ],
)
def test_values_are_never_evaluated(home, value):
    write(home.settings, b'{"value": %s}' % value)
    assert round_trip(home).startswith(b'{"value": %s, "extensions"' % value)


@pytest.mark.parametrize("original", [None, "", " \r\n", "{}", "{ }\n", '{"extensions": [ ]}'])
def test_an_empty_file_or_none_comes_back(home, original):
    if original is not None:
        write(home.settings, original)
    assert json.loads(round_trip(home)) == {"extensions": [str(home.entry)]}


@pytest.mark.parametrize(
    ("original", "place", "cause"),
    [
        ('{"theme":"x",}', "line 1, column 1", "trailing commas"),
        ('{\n  // dark\n  "theme": "x"\n}', "line 2, column 3", "comments"),
        ('{"a": NaN}', "line 1, column 7", "NaN"),
        ("{}{}", "line 1, column 3", "not valid JSON"),
        ("{}".encode("utf-16"), "line 1, column 1", "UTF-8"),
        ('{"extensions": "a.ts"}', "line 1, column 16", "not a list"),
        ('["a.ts"]', "line 1, column 1", "not an object"),
        ('{"extensions": [],\n"extensions": []}', "line 2, column 1", "twice"),
        pytest.param('{"a":%s}' % ("[" * 200 + "]" * 200), "line 1", "limit of 200", id="deep"),
        pytest.param('{"a":' + "[" * MIB, "line 1", "limit of 200", id="deeper than the parser goes"),
    ],
)
def test_what_cannot_be_edited_safely_is_refused(home, original, place, cause):
    write(home.settings, original)
    message = refusal(home)
    assert f"{home.settings}, {place}" in message
    assert cause in message


@pytest.mark.parametrize("size", [16 * MIB + 1, 16 * MIB - 1], ids=["is past", "would grow past"])
def test_a_file_past_the_size_limit_is_refused(home, size):
    write(home.settings, '{"a":"%s"}' % ("x" * (size - 8)))
    assert "16 MiB" in refusal(home)


def test_a_byte_order_mark_is_kept_and_reported(home, node):
    write(home.settings, '\ufeff{"a": 1}')
    result = converge(home)
    assert (result["status"], health(home)["status"]) == ("degraded", "degraded")
    assert "byte order mark" in result.warnings
    converge(home, state="absent")
    assert home.settings.read_text() == '\ufeff{"a": 1}'


@pytest.mark.parametrize("item", ["-{entry}", "!*.ts", "mine/*.ts", "!**/index.ts"])
def test_an_item_that_switches_us_off_is_reported(installed, item):
    item = item.format(entry=installed.entry)
    write(installed.settings, {"extensions": [*extensions(installed), item]})
    result = converge(installed)
    assert (result["status"], result["changed"]) == ("degraded", False)
    assert item in result.warnings
    assert item in health(installed).failing["entry"]["detail"]


def test_removal_takes_only_our_entry_and_its_toggles(installed):
    entry = str(installed.entry)
    toggles = [f"+{entry}", f"-{installed.entry.relative_to(installed.agent_dir)}"]
    write(installed.settings, json.dumps({"extensions": ["a.ts", entry, "b.ts", *toggles, "-b.ts"], "new": 1}))
    assert converge(installed, state="absent")["restore"] == "surgical"
    assert installed.settings.read_text() == '{"extensions": ["a.ts", "b.ts", "-b.ts"], "new": 1}'


def test_a_file_that_we_made_stays_once_the_developer_uses_it(home):
    converge(home)
    write(home.settings, {**read_json(home.settings), "theme": "dark"})
    converge(home, state="absent")
    assert read_json(home.settings) == {"theme": "dark"}


def test_reformatting_by_the_agent_is_no_change(installed):
    write(installed.settings, json.dumps(read_json(installed.settings), indent=8, sort_keys=True))
    assert not converge(installed)["changed"]


def test_stale_settings_saved_over_our_entry_are_repaired(installed):
    first, backup = read_json(installed.state_file)["priorSettings"], backups(installed)
    write(installed.settings, {"theme": "light", "extensions": ["a.ts"]})
    assert health(installed)["status"] == "drifted"
    converge(installed)
    assert read_json(installed.settings) == {"theme": "light", "extensions": ["a.ts", str(installed.entry)]}
    assert (read_json(installed.state_file)["priorSettings"], backups(installed)) == (first, backup)


def test_broken_settings_are_restored_from_the_backup_and_kept(installed):
    broken = installed.settings.read_bytes()[:-3]
    write(installed.settings, broken)
    assert converge(installed, state="absent")["restore"] == "backup-file"
    assert installed.settings.read_bytes() == backups(installed)[0].read_bytes()
    assert [path.read_bytes() for path in installed.agent_dir.glob("settings.json.rejected.*")] == [broken]


def test_broken_settings_with_no_backup_stop_the_removal(installed):
    backups(installed)[0].unlink()
    write(installed.settings, installed.settings.read_bytes()[:-3])
    assert "no backup" in refusal(installed, state="absent")


def test_broken_settings_without_our_entry_are_left_alone(installed):
    write(installed.settings, "{,}")
    assert run(installed, state="absent")["restore"] == "noop"
    assert installed.settings.read_text() == "{,}"
