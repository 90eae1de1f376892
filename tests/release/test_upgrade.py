"""Today's tree upgrades a machine that 1.0.0 set up, and takes it out without a trace."""

import json
import sys
from fnmatch import filter as fnmatch_filter
from fnmatch import fnmatch

import jsonschema
import pytest

from tests.doubles.node import DkgNode
from tests.hermes.support import MEM0, Profile, set_up_by_upstream
from tests.homes.moves import cloned, copied, mentions_of
from tests.release.releases import WHERE, in_skill
from tests.support import reports
from tests.support.homes import FIXTURES, read_json, write

pytestmark = pytest.mark.slow

AGENTS = ("prime", "hermes")
BACKUPS = ("*.json.bak.*", "*.yaml.bak.*")


class Machine:
    """A home with both agents."""

    def __init__(self, home, gateway_url):
        self.home = home
        self._configs = {"prime": {"context_graph": "team"}, "hermes": {"gateway_url": gateway_url}}

    def converge(self, release, state="present"):
        """Whether each agent changed. A second run must find nothing to do."""

        def run(agent):
            return release.run(f"{agent}_adapter", self.home, state=state, config=self._configs[agent])["changed"]

        changed = [run(agent) for agent in AGENTS]
        assert not any(map(run, AGENTS))
        return changed

    def health(self, release):
        return [release.run(f"{agent}_health", self.home) for agent in AGENTS]

    def statuses(self, release):
        return {result["status"] for result in self.health(release)}

    def files(self, *ignored):
        snapshot = self.home.snapshot()
        for path in fnmatch_filter(snapshot, "*/.dkg-adapter-hermes/setup-state.json"):
            mode, content = snapshot[path]
            snapshot[path] = mode, json.loads(content) | {"restartAfter": "the time of the last change of release"}
        return {path: entry for path, entry in snapshot.items() if not any(fnmatch(path, one) for one in ignored)}


@pytest.fixture
def machine(home, node, profile, closed_url):
    write(home.settings, '{\r\n\t"theme": "dark",\r\n\t"extensions": ["a.ts"]\r\n}')
    write(profile.settings, MEM0)
    write(profile.env, "OPENAI_API_KEY=made-up", 0o600)
    return Machine(home, closed_url)


@pytest.fixture
def set_up_upstream(home, node, closed_url):
    profile = set_up_by_upstream(home, "replaced-provider")
    for path in (home.settings, home.state_file, home.config):
        write(path, (FIXTURES / "upstream-prime" / path.name).read_text().replace("/home/dev", str(home.path)))
    for path in (home.state_file, home.config, profile.state_file, profile.config):
        text = path.read_text().replace("http://127.0.0.1:9200", node.url)
        write(path, text.replace("http://127.0.0.1:8642", closed_url))
    return Machine(home, closed_url)


def test_an_upgrade_leaves_their_files_alone(old, new, machine, home, profile):
    original = machine.files()
    machine.converge(old)
    theirs = {path: path.read_bytes() for path in (home.settings, profile.settings, profile.env)}
    assert machine.statuses(new) == {"idle"}

    machine.converge(new)
    assert {path: path.read_bytes() for path in theirs} == theirs
    assert machine.statuses(new) == {"idle"}

    machine.converge(new, "absent")
    assert machine.files(*BACKUPS) == original


def test_another_agents_run_finds_them_and_moves_them(old, new, machine, home, profile):
    machine.converge(old)
    theirs = {path: path.read_bytes() for path in (home.settings, home.config, profile.settings, profile.config)}
    new.run("claude_adapter", home)
    assert {path: path.read_bytes() for path in theirs} == theirs
    assert [(one["status"], one["flags"]) for one in machine.health(new)] == [("idle", [])] * 2
    assert in_skill(home, WHERE) == str(home.release / "dkg_fleet")


@pytest.mark.parametrize("first", ["present", "disconnected"])
def test_today_removes_what_1_0_0_installed(old, new, machine, node, first):
    original = machine.files()
    machine.converge(old)
    machine.converge(old, first)
    assert machine.converge(new, "absent") == [True, True]
    assert machine.files(*BACKUPS) == original
    assert not any(node.integration(name)["enabled"] for name in ("prime-agent", "hermes"))


def test_what_1_0_0_took_over_goes_back_to_what_upstream_found(old, new, set_up_upstream, home, profile):
    machine, before_upstream = set_up_upstream, profile.backups[0].read_bytes()
    extensions = read_json(home.state_file)["priorSettings"]["extensionsSnapshot"]
    settings, env = {**read_json(home.settings), "extensions": extensions}, profile.env.read_bytes()
    machine.converge(old)
    machine.converge(new)
    assert machine.statuses(new) == {"idle"}

    machine.converge(new, "absent")
    assert read_json(home.settings) == settings
    assert (profile.settings.read_bytes(), profile.env.read_bytes()) == (before_upstream, env)
    assert not any(path.exists() for path in (home.state_dir, profile.state_dir, profile.plugin))


def test_health_still_gives_every_result_and_makes_every_check(old, new, machine):
    def names(result):
        return {*result, *(f"check {check['name']}" for check in result["checks"] + result["skipped_checks"])}

    machine.converge(old)
    before = machine.health(old)
    machine.converge(new)
    assert [names(was) - names(now) for was, now in zip(before, machine.health(new), strict=True)] == [set(), set()]


def test_the_guides_way_forward(old, new, machine, home, closed_url, tmp_path):
    def play(release, playbook):
        controller = release.controller(tmp_path).add_host("laptop", home, python=sys.executable)  # with PyYAML
        variables = {"dkg_agents": "both", "hermes_adapter_gateway_url": closed_url, "dkg_report_require": ["idle"]}
        controller.playbook(f"dkg.fleet.{playbook}", **variables).succeeded()
        report = read_json(controller.path / "dkg-report/report.json")
        assert [row["status"] for row in report["rows"]] == ["idle", "idle"]
        jsonschema.validate(report, read_json(old.root / "schemas/report.schema.json"))
        return report

    earlier = play(old, "rollout")
    write(tmp_path / "kept/report.json", earlier)
    kept = reports.report(tmp_path / "kept", reports.hosts(laptop="offline")).rows["laptop"]
    assert (kept["last_known"]["status"], kept["seen_at"]) == ("idle", earlier["generated_at"])
    rows = play(new, "report")["rows"]
    flags = ["noncompliant", "outdated"]
    assert [(row["flags"], row["versions"]["collection"]) for row in rows] == [(flags, "1.0.0")] * 2
    play(new, "rollout")


def test_a_copy_of_a_home_that_1_0_0_set_up_converges_on_its_own_node(old, new, machine, home, node, closed_url):
    original = machine.files(".dkg*")
    machine.converge(old)
    copy, left = Machine(copied(home), closed_url), home.snapshot()
    node.requests.clear()
    with DkgNode(copy.home.dkg_home, copy.home.agent_dir):
        assert copy.statuses(new) == {"drifted"}
        copy.converge(new)
        assert (copy.statuses(new), mentions_of(home, copy.home)) == ({"idle"}, [])
        assert Profile.of(copy.home).variables["API_SERVER_KEY"] != Profile.of(home).variables["API_SERVER_KEY"]
        copy.converge(new, "absent")
    assert (copy.files(*BACKUPS, ".dkg*"), home.snapshot(), node.requests) == (original, left, [])


def test_a_clone_that_1_0_0_set_up_gets_its_own_key_and_its_provider_back(old, new, machine, home, profile):
    machine.converge(old)
    clone, where = cloned(home, "w"), {"profile": "w", "register_with_node": False}
    old.run("hermes_adapter", home, **where)
    new.run("hermes_adapter", home, **where)
    assert clone.variables["API_SERVER_KEY"] != profile.variables["API_SERVER_KEY"]
    new.run("hermes_adapter", home, state="absent", **where)
    assert (clone.settings.read_text(), clone.env.read_text()) == (MEM0, "OPENAI_API_KEY=made-up")
