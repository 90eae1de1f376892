"""report.html in real Chromium."""

import io
import shlex
from collections import Counter
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader

from plugins.module_utils._setup.flags import outdated_reason
from plugins.plugin_utils._payload import VERSION
from tests.support.homes import write
from tests.support.reports import CHROMIUM, OLDER, age, host, hosts, large_fleet, report, result, rolled_out

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")]

MARKUP = "</script><!--<img src=x onerror=alert(1)>{{ 7*7 }}"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """No page may fail, or ask for anything but itself."""
    requests, errors = set(), []

    def open_page(folder, **options):
        page = browser.new_page(permissions=["clipboard-read", "clipboard-write"], **options)
        page.on("request", lambda request: requests.add(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((folder / "report.html").as_uri())
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert (len(requests), errors) == (1, [])


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    report(folder, {"away": host(result("ready", user="zoë"))})
    age(folder / "report.json", 3)
    fleet = {
        **hosts(away="offline"),
        "zoe's": host(result("idle", user="łukasz")),
        "mistaken": host(result("idle", failed=True, msg=MARKUP)),
    }
    report(folder, fleet)
    return folder


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder, fleet = tmp_path_factory.mktemp("large"), large_fleet(300)
    return folder, report(folder, rolled_out(fleet, list(fleet)[:40]), rollout=True).stored


def shown(page):
    return page.locator("summary .host").all_text_contents()


def limit(page):
    *command, hosts = shlex.split(page.get_by_label("Command for these hosts").input_value())
    assert command[2:] == ["-i", "hosts.yml", "--limit"]
    return hosts.split(",")


def test_search_goes_by_field_ignores_accents_and_lives_in_the_address(visit, small):
    page = visit(small)
    assert shown(page) == ["mistaken", "away", "zoe's"]
    for query, names in {
        "ZOE": ["away", "zoe's"],
        "user:zoe\u0308": ["away"],
        "host:zoe host:mist": ["mistaken", "zoe's"],
        "-is:offline -status:failed": ["zoe's"],
        'problem:"timed out"': ["away"],
        "constructor:x": [],
        "user:lukasz": ["zoe's"],
    }.items():
        page.get_by_role("searchbox").fill(query)
        assert shown(page) == names, query
        assert page.get_by_role("button", name="Copy").is_enabled() == bool(names)
    page.reload()
    expect(page.get_by_role("status")).to_have_text("1 of 3 hosts, 1 row")
    assert limit(page) == ["zoe's"]


def test_the_keyboard_opens_a_row_whose_text_stays_text(visit, small):
    page = visit(small)
    page.keyboard.press("/")
    page.keyboard.type("onerror")
    for _ in range(5):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".finding")).to_contain_text(f"{MARKUP}Fix: Remove the cause")
    assert page.locator("img").count() == 0


def test_times_are_local_with_their_age_and_dark_mode_is_dark(visit, small):
    page = visit(small, timezone_id="Asia/Kolkata", locale="en-GB", color_scheme="dark")
    page.locator("summary", has_text="away").click()
    stamp = datetime.fromisoformat(page.locator(".facts time").get_attribute("datetime"))
    expect(page.locator(".facts time")).to_contain_text(f"{stamp + timedelta(hours=5.5):%H:%M}, 3 days ago")
    expect(page.locator(".facts")).to_contain_text("Last knownready")
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 21, 26)")


def test_each_answer_is_on_the_first_screen_and_selects_the_hosts_that_it_counts(visit, large):
    folder, stored = large
    page = visit(folder, viewport={"width": 1280, "height": 720})

    def having(test):
        return {row["host"] for row in stored["rows"] if test(row)}

    down = having(lambda row: any(check["name"] == "node" and not check["ok"] for check in row["checks"]))
    for label, names in {
        "need attention": having(lambda row: row["condition"] == "attention"),
        "are offline": having(lambda row: row["status"] == "unreachable"),
        "node The DKG node": down,
        "failed": set(stored["rollout"]["failed"]),
        "untouched": set(stored["rollout"]["untouched"]),
    }.items():
        button = page.get_by_role("button", name=f"{len(names)} {label}")
        expect(button).to_be_in_viewport(ratio=1)
        button.click()
        assert Counter(limit(page)) == Counter(names), label
    page.get_by_role("button", name=f"{OLDER} ").first.click()
    assert set(limit(page)) == having(lambda row: "outdated" in row["flags"])
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()").startswith("ansible-playbook dkg.fleet.rollout -i hosts.yml")

    page.get_by_role("button", name="Clear").click()
    page.get_by_role("button", name="Show more (500 rows left)").click()
    assert shown(page) == [row["host"] for row in stored["rows"][:200]]


def test_it_fits_a_phone_and_prints_every_selected_row_with_its_fix(visit, large):
    folder, stored = large
    page = visit(folder, viewport={"width": 390, "height": 844})
    page.locator("summary").first.click()
    expect(page.locator("summary .problem").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    page.get_by_role("button", name="are offline").click()
    expect(page.locator("summary").first).to_be_in_viewport()

    page.get_by_role("searchbox").fill("-is:working")
    printed = " ".join(" ".join(one.extract_text() for one in PdfReader(io.BytesIO(page.pdf())).pages).split())
    assert all(row["host"] in printed for row in stored["rows"] if row["condition"] != "working")
    assert printed.count("Fix: Start it with") == 1 + str(stored).count("Start it with")
    assert printed.count("Fix: Run again when") == 1 + str(stored).count("Run again when")
    assert len(shown(page)) == 100


def line(page):
    return shlex.split(page.get_by_label("Command for these hosts").input_value())


def test_filters_combine_as_they_read_and_the_pages_words_and_names_are_found(visit, tmp_path):
    refusal = "Failed to connect to the host via ssh: dev@locked: Permission denied (publickey)."
    report(tmp_path, hosts(before="token"), inventory=["before"])
    fleet = {
        **hosts(away="offline", well="idle"),
        "mixed": host(result("guard opened", user="tim"), result("idle", "hermes", user="tim")),
        "locked": host(result("offline", msg=refusal)),
    }
    report(tmp_path, fleet, inventory=["before", *fleet], require=["idle", "unreachable"])
    page = visit(tmp_path)
    page.get_by_role("button", name="3 need attention").click()
    page.get_by_role("button", name="In this run").click(modifiers=["Shift"])
    assert sorted(limit(page)) == ["locked", "mixed"]
    for label, names in {"Failed the gate 1": ["mixed"], "Refused the login 1": ["locked"]}.items():
        page.get_by_role("button", name=label).click()
        assert limit(page) == names
    for query, names in {
        "-status:drifted": ["away", "before", "locked", "well"],
        "is:offline is:working": ["away", "well"],
        "tim": ["mixed"],
        "offline": ["away"],
        "need attention": ["before", "locked", "mixed"],
    }.items():
        page.get_by_role("searchbox").fill(query)
        assert sorted(limit(page)) == names, query


def test_a_link_to_a_cause_means_the_same_after_the_next_run(visit, tmp_path):
    def down(message):
        return host(result("idle", failed=True, msg=message))

    report(tmp_path, {"a": down("No space left."), "b": down("No space left."), "c": down("No Python.")})
    page = visit(tmp_path)
    page.get_by_role("button", name="No Python").click()
    report(tmp_path, {"a": down("No space left."), "b": down("No Python."), "c": down("No Python.")})
    page.reload()
    assert limit(page) == ["b", "c"]


def test_back_undoes_a_filter_and_a_choice_of_playbook(visit, large):
    page = visit(large[0])
    page.get_by_role("button", name="untouched").click()
    untouched = line(page)
    page.get_by_label("Playbook").select_option("agents")
    page.get_by_role("searchbox").press_sequentially(" ada")
    for playbook in ("agents", "rollout"):
        page.go_back()
        expect(page.get_by_label("Playbook")).to_have_value(playbook)
        assert line(page) == [untouched[0], f"dkg.fleet.{playbook}", *untouched[2:]]
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("")


def test_another_build_is_not_current_and_a_stale_hosts_cause_is_old(visit, tmp_path):
    report(tmp_path, hosts(gone="node down"))
    age(tmp_path / "report.json", 30)
    reasons = {"outdated": outdated_reason(VERSION, VERSION)}
    fleet = {**hosts(well="idle"), "other": host(result("idle", flags=["outdated"], flag_reasons=reasons))}
    report(tmp_path, fleet, inventory=["gone", *fleet])
    page = visit(tmp_path)
    page.get_by_role("button", name="current").click()
    assert sorted(limit(page)) == ["gone", "well"]
    page.get_by_role("button", name="other-build").click()
    assert (line(page)[1], limit(page)) == ("dkg.fleet.rollout", ["other"])
    expect(page.locator(".cause", has_text="The DKG node").first.locator(".tag").first).to_have_text("old")


def test_use_is_shown_for_the_fleet(visit, large):
    weeks, use = large[1]["use"], visit(large[0]).get_by_label("Use", exact=True)
    expect(use).to_contain_text(f"{weeks[max(weeks)]['accounts']} accounts used memory")
    expect(use.get_by_role("img")).to_have_count(12)


def test_the_line_that_is_copied_after_a_stopped_rollout_mends_its_host_and_the_lists_stay(visit, fleet):
    homes = {name: fleet.add(name, dkg_agents="claude") for name in ("a", "b", "c")}
    obstacle = write(homes["a"].path / ".claude/settings.json", "{ not JSON")
    assert fleet.playbook("dkg.fleet.rollout").status == 2
    obstacle.unlink()
    page = visit(fleet.controller.path / "dkg-report")
    page.get_by_role("button", name="1 failed").click()
    fleet.playbook(*line(page)[1:]).succeeded()
    fleet.playbook("dkg.fleet.report", "--limit=a").succeeded()
    page.reload()
    page.get_by_role("searchbox").fill("untouched")
    assert (line(page)[-1], fleet.report()["rollout"]["passed"]) == ("b,c", ["a"])
