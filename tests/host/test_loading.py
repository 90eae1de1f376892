"""A release that does not load is noted by its loader, and found by the rollout's gate. With real pi and Hermes."""

import shutil
from contextlib import ExitStack

import pytest

from plugins.module_utils._setup import trial
from plugins.module_utils._setup.probes import Cache
from tests.hermes.real import BIN, Hermes
from tests.hermes.support import Profile
from tests.hermes.support import health as hermes_health
from tests.support.agents import NODE_DIR, PROGRAM, Agent, wait_for
from tests.support.fleet import Fleet
from tests.support.homes import write
from tests.support.modules import run_module
from tests.support.prime import health, run
from tests.support.sshd import reserve_port

pytestmark = pytest.mark.slow

BROKEN = "\nnot ) a ( program\n"


def install_real_agent(home):
    """As a version manager has it, with a Node.js that is not on Ansible's PATH."""
    folder = home.path / ".nvm/versions/node/v22/bin"
    folder.mkdir(parents=True)
    (folder / "node").symlink_to(NODE_DIR / "node")
    (folder / "prime-agent").symlink_to(PROGRAM)


def damage(folder, pattern):
    """Returns what mends it."""
    (path,) = folder.glob(pattern)
    original = path.read_text()
    write(path, original + BROKEN)
    return lambda: write(path, original)


def test_a_session_notes_what_did_not_load_until_it_does(connected, model):
    for name, words in (("prime/host.ts", "host.ts"), ("dkg_fleet/settings.py", "SyntaxError")):
        mend = damage(connected.release, name)
        with Agent(connected, model.url) as agent:
            agent.ask("Typed")
            assert agent.call("get_last_assistant_text")["text"] == "Echo: Typed"
            wait_for(lambda: list(connected.release.glob("failed-to-load.*")), "the note")
        mend()
        result = health(connected)
        assert (result["status"], set(result.failing) - {"queue", "recall"}) == ("degraded", {"load"})
        assert result.failing["load"]["detail"].count("did not load") == 1  # the second session cleared the first's
        assert words in result.failing["load"]["detail"]
    with Agent(connected, model.url) as agent:
        agent.ask("Typed")
        wait_for(lambda: "load" not in health(connected).failing, "a good load")


def test_a_trial_of_a_good_release_leaves_no_trace(connected, node):
    install_real_agent(connected)
    health(connected)  # pi makes ~/.pi when it is asked what it is
    before = connected.snapshot()
    result = health(connected, load_release=True)
    assert (result["status"], result.failing, result["changed"]) == ("idle", {}, False)
    assert (connected.snapshot(), node.turns) == (before, [])

    damage(connected.state_dir, "adapter-prime-agent/index.ts")
    assert "load" not in health(connected, load_release=True, check=True).failing
    assert "index.ts" in health(connected, load_release=True).failing["load"]["detail"]


def test_without_extensions_the_services_code_is_tried(connected):
    write(connected.path / ".local/bin/prime-agent", "#!/bin/sh\necho 0.10.5\n", 0o755)
    damage(connected.release, "dkg_fleet/service/relay.py")
    assert "SyntaxError" in health(connected, load_release=True).failing["load"]["detail"]
    assert "relay.py" in health(connected).failing["load"]["detail"]

    damage(connected.release, "prime/host.ts")
    run(connected, service="false").succeeded()  # it mends the release, so the note is out of date
    assert "load" not in health(connected).failing


def test_an_agent_that_cannot_start_is_not_held_against_the_release(connected):
    script = '#!/bin/sh\n[ "$1" = --help ] && exec echo --extension\necho No licence; exit 3\n'
    write(connected.path / ".local/bin/prime-agent", script, 0o755)
    result = health(connected, load_release=True)
    assert (result["status"], result.failing["load"]["advice"]) == ("idle", True)
    assert "exited with 3. No licence" in result.failing["load"]["detail"]


def test_a_load_that_hangs_is_ended_and_fails(connected, monkeypatch):
    monkeypatch.setattr(trial, "SECONDS", 2)
    hanging = trial.Trial(["/bin/sh", "-c", "printf begun >verdict; sleep 600"])
    trial.run_trials(connected.release, "prime", [hanging], Cache())
    note = connected.release / "failed-to-load.loader@prime"
    assert "took over 2 seconds" in note.read_text()
    assert health(connected)["status"] == "degraded"


@pytest.mark.parametrize("mode", ["provider", "tools-only"])
def test_hermes_notes_it_too_and_a_trial_leaves_no_trace(home, node, model, tmp_path, mode):
    with ExitStack() as stack:
        closed = f"http://127.0.0.1:{reserve_port(stack)}"
        hermes, python = Hermes(home, Profile.of(home), model, closed), {"hermes_python": str(BIN / "python")}
        run_module("hermes_adapter", home, config={"gateway_url": closed, "memory_mode": mode}, **python).succeeded()
        mend = damage(home.release, "dkg_fleet/hermes/provider.py")
        assert "Echo: Hello" in hermes.run("-z", "Hello").stdout
        mend()
        result = hermes_health(home, **python)
        assert (result["status"], list(result.failing)) == ("degraded", ["load"])
        assert "SyntaxError" in result.failing["load"]["detail"]

        before, calls = home.snapshot(), len(model.requests)
        assert hermes_health(home, load_release=True, **python).failing == {}
        assert home.snapshot() == {path: entry for path, entry in before.items() if "failed-to-load" not in path}
        assert (len(model.requests), node.turns) == (calls, [])


def test_a_syntax_error_in_the_payload_fails_the_canary(tmp_path):
    with Fleet(tmp_path) as fleet:
        payload = fleet.controller.collections / "ansible_collections/dkg/fleet"
        for name in ("extension", "plugins"):  # the plugins find the payload by their own path
            source = (payload / name).resolve()
            (payload / name).unlink()
            shutil.copytree(source, payload / name)
        damage(payload, "extension/prime/bridge/turn.ts")
        damage(payload, "extension/dkg_fleet/hermes/writes.py")
        canary = fleet.add("canary", dkg_agents="both", hermes_adapter_hermes_python=str(BIN / "python"))
        install_real_agent(canary)
        rest = fleet.add("rest")

        assert fleet.playbook("dkg.fleet.rollout").status == 2

        report = fleet.report()
    assert (report["rollout"]["failed"], report["rollout"]["untouched"]) == (["canary"], ["rest"])
    assert not rest.agent_dir.exists()
    for row, name in zip(report["rows"], ("turn.ts", "writes.py"), strict=False):
        (check,) = (check for check in row["checks"] if not check["ok"])
        assert (row["status"], check["name"], name in check["detail"]) == ("degraded", "load", True)
