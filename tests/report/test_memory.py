"""What the report keeps from one run to the next."""

import json
import os
import time

import pytest

from plugins.module_utils._shared.errors import DkgError
from plugins.plugin_utils._payload import VERSION
from plugins.plugin_utils._report import run
from tests.support.homes import read_json, write
from tests.support.reports import age, host, hosts, report, result


def test_an_offline_host_keeps_its_user_and_last_known_state(tmp_path):
    seen = report(tmp_path, hosts(a="node down", b="outdated")).rows
    first = report(tmp_path, hosts(a="offline", b="offline", c="offline")).rows
    rows = report(tmp_path, hosts(a="offline", b="offline", c="offline")).rows

    assert [(row["status"], row["user"], row["seen_at"]) for row in (rows["a"], rows["c"])] == [
        ("unreachable", "ada", seen["a"]["seen_at"]),
        ("unreachable", None, None),
    ]
    assert (rows["a"]["last_known"]["status"], rows["a"]["last_known"]["checks"][0]["name"]) == ("degraded", "node")
    assert (rows["b"]["versions"], rows["b"]["flags"]) == (seen["b"]["versions"], ["outdated"])
    assert rows["a"]["offline_since"] == first["a"]["offline_since"]
    assert {"last_known", "offline_since"}.isdisjoint(report(tmp_path, hosts(a="idle")).rows["a"])


def test_a_limit_updates_rows_and_drops_none_and_the_gate_judges_only_those(tmp_path):
    before = report(tmp_path, hosts(a="node down", b="node down"), require=["idle"]).rows
    done = report(tmp_path, hosts(a="idle"), inventory=["a", "b"], require=["idle"])

    assert [(name, row["status"], row["in_this_run"]) for name, row in sorted(done.rows.items())] == [
        ("a", "idle", True),
        ("b", "degraded", False),
    ]
    assert (done.rows["b"]["seen_at"], "gate" in done.rows["b"], done.culprits) == (before["b"]["seen_at"], False, {})
    assert "1 host: 1 working" in done.output
    assert "last known of 1 more" in done.output


def test_a_host_or_an_agent_that_left_the_inventory_leaves_the_report(tmp_path):
    report(tmp_path, {**hosts(gone="idle"), "a": host(result("idle"), result("idle", "hermes"))})
    assert [(row["host"], row["agent"]) for row in report(tmp_path, hosts(a="offline")).stored["rows"]] == [
        ("a", "prime")
    ]


def test_a_host_goes_stale_whether_it_is_offline_left_out_or_never_seen(tmp_path):
    everyone = report(tmp_path, hosts(offline="idle", left_out="idle", never="offline", back="idle")).rows
    age(tmp_path / "report.json", 15)
    fleet = hosts(offline="offline", never="offline", back="idle")

    patient = report(tmp_path, fleet, inventory=everyone, stale_days=30, forbid=["stale"])
    done = report(tmp_path, fleet, inventory=everyone, forbid=["stale"])

    assert patient.culprits == {}
    assert {name for name, row in done.rows.items() if row["flags"] == ["stale"]} == {"offline", "left_out", "never"}
    assert set(done.culprits) == {"offline", "never"}
    assert done.stored["hosts"] == {"attention": 2, "offline": 1, "working": 1, "removed": 0}


def test_a_kept_row_is_judged_against_the_controllers_new_release(tmp_path, monkeypatch):
    report(tmp_path, hosts(a="idle", b="idle"))
    for version, flags in (("99.0.0", ["outdated"]), (VERSION, [])):
        monkeypatch.setattr(run, "VERSION", version)
        assert report(tmp_path, hosts(a="idle"), inventory=["a", "b"]).rows["b"]["flags"] == flags


@pytest.mark.parametrize(
    "damage",
    [lambda text: text[:200], lambda _: "[]", lambda text: text.replace('"idle",', '"fine",'), lambda _: ""],
)
def test_a_damaged_report_is_kept_aside_with_a_warning(tmp_path, damage):
    report(tmp_path, hosts(a="idle"))
    content = write(tmp_path / "report.json", damage((tmp_path / "report.json").read_text())).read_text()
    done = report(tmp_path, hosts(b="idle"), inventory=["a", "b"])
    assert (list(done.rows), (tmp_path / "report.json.damaged").read_text()) == (["b"], content)
    assert "is damaged" in done.warnings[0]


def test_a_newer_report_is_not_overwritten(tmp_path):
    write(tmp_path / "report.json", {"formatVersion": 2})
    with pytest.raises(DkgError, match="newer"):
        report(tmp_path, hosts(a="idle"))
    assert read_json(tmp_path / "report.json") == {"formatVersion": 2}


def test_a_dry_run_writes_nothing_and_a_files_mode_is_kept(tmp_path):
    report(tmp_path / "out", hosts(a="idle"), is_dry_run=True)
    assert not (tmp_path / "out").exists()
    report(tmp_path, hosts(a="idle"))
    (tmp_path / "report.prom").chmod(0o644)
    report(tmp_path, hosts(a="idle"))
    assert [(tmp_path / name).stat().st_mode & 0o777 for name in ("report.prom", "report.json")] == [0o644, 0o600]


def pulled(tmp_path, name, state, days=0, machine="unknown"):
    report(tmp_path / "laptop", hosts(localhost=state))
    age(tmp_path / "laptop/report.json", days)
    return write(tmp_path / "inbox" / name, {**read_json(tmp_path / "laptop/report.json"), "machine": machine})


def test_pulled_results_are_merged_under_the_name_that_the_inventory_has(tmp_path):
    pulled(tmp_path, "a.json", "node down")
    pulled(tmp_path, "b/report.json", "idle")
    marked = pulled(tmp_path, "1.json", "ready", machine="c.example.com")
    write(marked, b"\xef\xbb\xbf" + marked.read_bytes().replace(b"\n", b"\r\n"))

    done = report(tmp_path / "out", hosts(d="idle"), inventory="abcd", merge=[str(tmp_path / "inbox")])

    assert {name: (row["status"], row["source"]) for name, row in done.rows.items()} == {
        "a": ("degraded", "pull"),
        "b": ("idle", "pull"),
        "c": ("ready", "pull"),
        "d": ("idle", "run"),
    }
    assert done.warnings == []


def test_the_newest_word_on_a_host_wins(tmp_path):
    report(tmp_path / "out", hosts(seen_since="idle"))
    for name, days in (("roaming", 0.5), ("asleep", 3), ("online", 0), ("seen_since", 1)):
        pulled(tmp_path, f"{name}.json", "node down", days)
    fleet = hosts(roaming="offline", asleep="offline", online="idle")

    rows = report(tmp_path / "out", fleet, inventory=[*fleet, "seen_since"], merge=[f"{tmp_path}/inbox/*.json"]).rows

    statuses = {"roaming": "degraded", "asleep": "unreachable", "online": "idle", "seen_since": "idle"}
    assert {name: row["status"] for name, row in rows.items()} == statuses
    assert rows["asleep"]["last_known"]["status"] == "degraded"


def test_a_clock_that_is_ahead_keeps_no_result_fresh(tmp_path):
    path = pulled(tmp_path, "a.json", "idle", days=-365)
    os.utime(path, (time.time() - 20 * 86400,) * 2)
    assert report(tmp_path / "out", hosts(b="idle"), inventory="ab", merge=[str(path)]).rows["a"]["flags"] == ["stale"]


def test_a_pulled_file_that_cannot_be_used_is_named_and_left_out(tmp_path):
    good = pulled(tmp_path, "a.json", "idle")
    stored = read_json(good)
    write(good.with_name("stranger.json"), stored)
    write(good.with_name("b.json"), json.dumps(stored)[:99])
    write(good.with_name("c.json"), {**stored, "rows": [{**stored["rows"][0], "host": name} for name in "cd"]})
    write(good.with_name("d.json"), {**stored, "rows": [{**stored["rows"][0], "sessions": [1]}]})
    write(good.with_name("e.json"), {**stored, "rows": [{**stored["rows"][0], "seen_at": "0001-01-01T00:00:00+14:00"}]})

    done = report(tmp_path / "out", hosts(e="idle"), inventory="abcde", merge=[str(good.parent), str(tmp_path / "no")])

    assert set(done.rows) == {"a", "e"}
    causes = [
        "b.json was not merged",
        "one host wrote",
        *["not a whole report"] * 2,
        "no host of the inventory",
        "no report",
    ]
    assert [cause in warning for cause, warning in zip(causes, done.warnings, strict=True)] == [True] * 6
