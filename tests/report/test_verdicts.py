"""What the report makes of this run's results: conditions, causes, gates and whom it charges."""

import pytest

from tests.support.reports import host, hosts, report, result, rolled_out


def test_hosts_are_counted_once_and_faults_come_before_offline_laptops(tmp_path):
    fleet = {
        **hosts(fine="ready", away="offline", advised="queue", old="outdated"),
        "half": host(result("token"), result("idle", "hermes")),
    }
    done = report(tmp_path, fleet)
    assert done.stored["hosts"] == {"attention": 2, "offline": 1, "working": 2, "removed": 0}
    assert [row["host"] for row in done.stored["rows"]] == ["half", "old", "away", "advised", "half", "fine"]
    assert "5 hosts: 2 to attend to, 1 offline, 2 working" in done.output


def test_one_fault_is_one_cause_whatever_its_hosts_homes_and_ports(tmp_path):
    fleet = {name: host(result("node down", user=name), result("node down", "hermes", name)) for name in "abc"}
    fleet |= {name: host(result("absent", user=name)) for name in "de"} | hosts(x="offline", y="offline", z="queue")
    for check in fleet["c"]["__dkg_health"]["results"][0]["agents"][0]["checks"]:
        check["detail"] = check["detail"].replace("9200", "9201")

    output = report(tmp_path, fleet).output

    assert [line for line in output.splitlines() if ", on " in line] == [
        "node, on 3 hosts: a, b, c",
        "installed, on 2 hosts: d, e",
        "connection, on 2 hosts: x, y",
        "queue (advice), on 1 host: z",
    ]
    assert "  The adapter is not installed in ~/.prime/agent.\n  Fix: Run the dkg.fleet.prime playbook" in output


@pytest.mark.parametrize("flag", ["outdated", "noncompliant", "paused"])
def test_a_flag_fails_a_gate_only_if_forbidden_and_only_for_its_host(tmp_path, flag):
    fleet = hosts(first="idle", flagged=flag)
    assert report(tmp_path, fleet, require=["idle"]).culprits == {}
    done = report(tmp_path, fleet, forbid=[flag])
    assert (list(done.culprits), done.stored["rows"][0]["host"]) == (["flagged"], "flagged")
    assert f"It is {flag}, which dkg_report_forbid does not allow." in done.culprits["flagged"]
    assert report(tmp_path, hosts(flagged="offline"), forbid=[flag]).culprits == {}

    after = report(tmp_path, rolled_out(fleet, fleet, forbid=[flag]), rollout=True)
    assert (after.stored["rollout"]["failed"], list(after.culprits)) == (["flagged"], ["flagged"])


def test_a_host_whose_setup_failed_is_first_and_not_green_though_its_old_install_works(tmp_path):
    fleet = hosts(first="idle", broken="node down", culprit="idle")
    fleet["culprit"]["__dkg_setup_failure"] = {"msg": "The disk is full."}
    done = report(tmp_path, rolled_out(fleet, ["culprit"]), rollout=True)
    assert (done.stored["rows"][0]["host"], done.rows["culprit"]["condition"]) == ("culprit", "attention")
    assert list(done.culprits) == ["culprit"]
    assert "The disk is full." in done.culprits["culprit"]


def test_failures_within_the_budget_fail_no_host(tmp_path):
    fleet = hosts(well="ready", quiet="idle")
    done = report(tmp_path, rolled_out(fleet, fleet, require=["ready"], budget=50), rollout=True)
    assert (done.culprits, done.stored["rows"][0]["host"]) == ({}, "quiet")
    assert "gate: It is idle, and dkg_rollout_require asks for ready." in done.output


def test_a_removal_that_succeeded_gets_no_advice_to_install_again(tmp_path):
    fleet = {"leaver": host(result("absent", wanted="absent"))}
    done = report(tmp_path, rolled_out(fleet, fleet), rollout=True)
    assert (done.stored["rollout"]["passed"], done.stored["hosts"]["removed"]) == (["leaver"], 1)
    assert not any("state present" in path.read_text() for path in tmp_path.glob("report.*"))
    assert "Fix" not in done.output


def test_an_install_that_the_inventory_does_not_name_flags_its_host(tmp_path):
    def found(*installs):
        return [dict(zip(("user", "agent", "profile"), install, strict=True)) for install in installs]

    root = {"__dkg_account": {"user": "root", "installs": []}}
    as_root = {**root, "installs": found(("ada", "prime", None), ("bob", "prime", None))}
    fleet = {
        "shared": host(result("idle"), as_root),
        "profile": host(result("idle", "hermes", installs=found(("ada", "hermes", "work")))),
        "listed": host(result("idle", "hermes", installs=found(("ada", "hermes", "default")))),
        "no_root": host(result("idle"), {**root, "failed": True, "msg": "No sudo."}),
    }
    done = report(tmp_path, fleet, forbid=["unlisted"])
    assert (set(done.culprits), len(done.stored["rows"])) == ({"shared", "profile"}, 4)
    assert done.rows["shared"]["unlisted"] == found(("bob", "prime", None))
    assert "hermes/work for ada" in done.culprits["profile"]
    assert done.rows["no_root"]["skipped_checks"][-1]["reason"].endswith("No sudo.")


def test_a_large_fleets_table_is_cut_where_it_says_so(tmp_path):
    output = report(tmp_path, hosts(**{f"h{n}": "idle" for n in range(99)}, last="token")).output
    assert output.splitlines()[1].startswith("last ")
    assert "... and 40 more rows" in output
