import getpass
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.command import dkg_fleet
from tests.support.fleet import Fleet, edit_json, validate
from tests.support.homes import read_json, write

pytestmark = pytest.mark.slow

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = "</details><img src=x onerror=alert(1)>{{ 7*7 }}\x1b[2J"


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    with Fleet(tmp_path_factory.mktemp("fleet")) as fleet:
        fleet.add_offline("away", prime_adapter_users=["dev", "ops"])
        dkg_fleet(fleet.add("well", installed=True), "pause")
        edit_json(fleet.add("edited", installed=True).config, allow_direct_publish=True, context_graph=MARKUP)
        fleet.add("new")
        fleet.add("mistaken", prime_adapter_agent_dir=MARKUP.replace("{{ 7*7 }}", ""))
        before = {name: home.snapshot() for name, home in fleet.homes.items()}
        fleet.run = fleet.playbook("dkg.fleet.report").succeeded()
        assert {name: home.snapshot() for name, home in fleet.homes.items()} == before
        yield fleet


def test_every_host_and_user_has_a_row_worst_first(reported):
    me = getpass.getuser()
    assert [(row["host"], row["user"], row["status"]) for row in reported.report()["rows"]] == [
        ("mistaken", None, "failed"),
        ("away", "dev", "unreachable"),
        ("away", "ops", "unreachable"),
        ("edited", me, "drifted"),
        ("new", me, "absent"),
        ("well", me, "idle"),
    ]
    assert "1 failed, 2 unreachable, 1 drifted, 1 absent, 1 idle" in reported.run.output
    assert "config: A guard was opened: allow_direct_publish" in reported.run.output


def test_a_pause_is_a_flag_that_a_report_need_not_have(reported):
    report = reported.report()
    assert [row.pop("flags") for row in report["rows"]] == [[]] * 5 + [["paused"]]
    assert "idle (paused)" in reported.run.output
    validate(report, "report")


def test_no_token_is_in_it(reported):
    everything = "".join(path.read_text() for path in reported.report_dir.iterdir()) + reported.run.output
    assert read_json(reported.homes["edited"].config)["bridge_token"] not in everything


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_the_page_filters_opens_and_keeps_text_as_text(reported):
    address = (reported.report_dir / "report.html").as_uri()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address)
        shown = page.locator("details:visible summary b")

        expect(shown).to_have_count(6)
        page.get_by_role("button", name="2 unreachable").click()
        expect(shown).to_have_text(["away", "away"])
        page.get_by_role("button", name="2 unreachable").click()
        page.get_by_role("searchbox").fill("paused")
        expect(shown).to_have_text(["well"])
        page.get_by_role("searchbox").fill("GUARD opened")
        expect(shown).to_have_text(["edited"])
        expect(page.locator("dd:visible")).to_have_count(0)
        shown.click()
        expect(page.locator("dd:visible")).to_contain_text("<img src=x onerror=alert(1)>{{ 7*7 }}")
        expect(page.locator("dd:visible")).to_contain_text("Fix: Run the dkg.fleet.prime playbook")
        page.get_by_role("searchbox").fill("no such thing")
        expect(page.get_by_text("No row matches.")).to_be_visible()
        assert (page.locator("img").count(), requests, errors) == (0, [address], [])


@pytest.mark.parametrize(("require", "status"), [(["ready", "idle"], 2), ("idle,unreachable", 0)])
def test_the_exit_status_can_gate_a_pipeline(fleet, require, status):
    fleet.add_offline("away")
    fleet.add("well", installed=True)
    run = fleet.playbook("dkg.fleet.report", dkg_report_require=require)
    assert run.status == status, run.output
    assert len(fleet.report()["rows"]) == 2


def test_each_agent_and_profile_has_its_own_row(fleet):
    fleet.add_offline("away", dkg_agents="both", hermes_adapter_profiles="default, work")
    fleet.add_offline("shared", dkg_agents="hermes", hermes_adapter_users=["dev"], hermes_adapter_profile="work")
    write(fleet.add("laptop", dkg_agents=["prime", "hermes"]).path / ".hermes/config.yaml", "model: scripted\n")

    fleet.playbook("dkg.fleet.rollout").succeeded()

    me = getpass.getuser()
    assert [(r["host"], r["user"], r["agent"], r["profile"], r["status"]) for r in fleet.report()["rows"]] == [
        ("away", None, "prime", None, "unreachable"),
        ("away", None, "hermes", "default", "unreachable"),
        ("away", None, "hermes", "work", "unreachable"),
        ("shared", "dev", "hermes", "work", "unreachable"),
        ("laptop", me, "prime", None, "idle"),
        ("laptop", me, "hermes", "default", "idle"),
    ]


def test_a_variable_may_use_a_roles_default_and_a_broken_one_fails_only_its_own_rows(fleet):
    fleet.add("well", installed=True, prime_adapter_agent_dir="{{ prime_adapter_dkg_home or '~/.prime/agent' }}")
    fleet.add("folder", prime_adapter_agent_dir="{{ no_such_folder }}")
    fleet.add("users", prime_adapter_users="{{ no_such_users }}")
    fleet.add("account", prime_adapter_users=["not a name"])

    fleet.playbook("dkg.fleet.report").succeeded()

    *failed, well = fleet.report()["rows"]
    assert (well["host"], well["status"]) == ("well", "idle")
    for row, cause in zip(failed, ("no_such_folder", "no_such_users", "not a plain account name"), strict=True):
        assert (row["agent"], row["status"]) == ("prime", "failed")
        assert cause in row["checks"][0]["detail"]
