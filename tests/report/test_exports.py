"""report.prom and report.xml, as their real parsers read them."""

from datetime import datetime

from junitparser import JUnitXml
from prometheus_client.parser import text_string_to_metric_families

from tests.support.reports import host, hosts, report, result, rolled_out

AWKWARD = 'a"b\\c\nd<&é'


def test_prometheus(tmp_path):
    fleet = {**hosts(a="outdated", b="offline"), AWKWARD: host(result("node down"), result("node down"))}
    done = report(tmp_path, rolled_out(fleet, ["a"]), rollout=True)

    families = text_string_to_metric_families((tmp_path / "report.prom").read_text())
    samples = {family.name.removeprefix("dkg_fleet_"): family.samples for family in families}

    def values(name, label):
        return [(sample.labels[label], sample.value) for sample in samples[name]]

    assert dict(values("hosts", "condition")) == {"attention": 2, "offline": 1, "working": 0, "removed": 0}
    assert values("install_status", "host") == [(AWKWARD, 1), ("a", 1), ("b", 1)]
    assert samples["install_flag"][0].labels == {"host": "a", "user": "ada", "agent": "prime", "flag": "outdated"}
    assert values("install_check_failed", "check") == [("node", 1), ("connection", 1)]
    assert samples["install_info"][1].labels["collection_version"] == done.rows["a"]["versions"]["collection"]
    seen = datetime.fromisoformat(done.rows["a"]["seen_at"]).timestamp()
    assert values("install_last_seen_timestamp_seconds", "host") == [(AWKWARD, seen), ("a", seen)]
    assert dict(values("rollout_hosts", "verdict")) == {"failed": 0, "untouched": 1, "pending": 1, "passed": 1}


def test_junit(tmp_path):
    report(tmp_path, hosts(earlier="node down"))
    fleet = {
        **hosts(well="queue", away="offline", down="node down"),
        "broken": host(result("idle", failed=True, msg=f"{AWKWARD}\x1b[2J\0\ud800]]>")),
    }
    report(tmp_path, fleet, inventory=[*fleet, "earlier"])

    suites = JUnitXml.fromfile(str(tmp_path / "report.xml"))
    cases = {case.classname: case for suite in suites for case in suite}

    assert (suites.tests, suites.failures, suites.errors, suites.skipped) == (4, 1, 1, 1)
    assert (cases["well"].is_passed, cases["well"].name, cases["away"].is_skipped) == (True, "prime for ada", True)
    assert "Fix: Start it with `dkg start`" in cases["down"].result[0].text
    assert cases["broken"].result[0].message.startswith(AWKWARD)
