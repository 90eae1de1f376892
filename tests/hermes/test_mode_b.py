"""The Mode B server: its option, its guards, and tasks through the real Hermes."""

import contextlib
import json
import os
import secrets
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from dkg_fleet.capture.remember import remember_turn
from dkg_fleet.capture.turns import Turn
from dkg_fleet.hermes.mode_b.dispatcher import MOST_IN_FLIGHT, Dispatcher, GatewayApi
from dkg_fleet.hermes.mode_b.server import BODY_LIMIT, DispatchServer
from dkg_fleet.hermes.profile import Profile
from dkg_fleet.shared.paths import AccountPaths
from dkg_fleet.store.database import store_of
from dkg_fleet.store.dispatch_records import DISPATCH
from dkg_fleet.sync.waking import _start as start_worker

from plugins.module_utils._agents.hermes import mode_b, ports
from plugins.module_utils._shared.errors import DkgError
from plugins.module_utils._shared.macos import MacOS
from tests.doubles.model import Answer
from tests.hermes import gateway_double
from tests.hermes.real import answers, fetch, free_url
from tests.hermes.support import converge, health, refusal, round_trip, run
from tests.support.agents import wait_for
from tests.support.command import dkg_fleet
from tests.support.crashes import age
from tests.support.homes import read_json, write
from tests.support.modules import run_module
from tests.support.playbooks import Controller
from tests.support.tools import holds, notes_in

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows who is at the other end"),
]

TASK = {"taskId": "t", "prompt": "Hello"}
NOBODY = 65534
DAY = 24 * 3600
KEY = "ghp_" + secrets.token_hex(18)


def enabled_at(url, **more):
    return {"enabled": True, "port": ports.port_of(url), **more}


def in_ms(seconds):
    return int((time.time() + seconds) * 1000)


class HeldGateway:
    """Answers each task with its prompt, once it is let go."""

    def __init__(self):
        self.ran, self.let_go = [], threading.Event()
        self.let_go.set()

    def trouble(self, *_):
        return None

    def run(self, task):
        self.ran.append(task.prompt)
        self.let_go.wait()
        return task.succeeded(task.prompt, {})


@contextlib.contextmanager
def serving(home, profile, gateway, **option):
    inside = Profile(profile.path)
    with DispatchServer(inside, 0, Dispatcher(inside, gateway)) as server:
        url = f"http://127.0.0.1:{server.address[1]}"
        run(home, mode_b=enabled_at(url, **option)).succeeded()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield url
        finally:
            server.shutdown()


@pytest.fixture
def front(home, profile):
    gateway = HeldGateway()
    with serving(home, profile, gateway) as url:
        yield SimpleNamespace(url=url, gateway=gateway, send=lambda **task: fetch(f"{url}/dispatch", TASK | task))
        gateway.let_go.set()


def test_it_is_off_by_default_and_is_installed_and_removed_like_the_rest(home, profile, node, closed_url):
    hook = profile.path / "hooks" / "dkg-mode-b"
    round_trip(home, profile, mode_b={"enabled": True})
    converge(home, mode_b={"enabled": True}, config={"gateway_url": closed_url})
    assert profile.state["modeB"] == {"port": 8765, "allowUnverifiedPeers": False}
    (hook / "handler.py").unlink()
    assert list(health(home).failing) == ["files"]
    converge(home)
    assert (hook.exists(), "modeB" in profile.state, health(home)["status"]) == (False, False, "idle")


@pytest.mark.parametrize(
    ("port", "config", "cause"),
    [(0, {}, "mode_b.port"), (8642, {}, "mode_b.port"), (8765, {"gateway_url": "http://h.invalid"}, "on loopback")],
)
def test_an_option_that_cannot_work_is_refused(home, port, config, cause):
    assert cause in refusal(home, mode_b={"enabled": True, "port": port}, config=config)


def test_where_peers_cannot_be_seen_it_takes_the_operators_word(home, profile, monkeypatch):
    monkeypatch.setattr(mode_b, "system", MacOS())
    monkeypatch.setattr("dkg_fleet.hermes.mode_b.server.system", MacOS())
    observed = SimpleNamespace(can_see_peers=mode_b.can_see_peers(), shared=None)
    api_server = SimpleNamespace(url="http://127.0.0.1:8642", is_local=True, profile=observed)
    option = {"enabled": True, "port": 8765, "allow_unverified_peers": False}
    with pytest.raises(DkgError, match="allow_unverified_peers"):
        mode_b.wanted_settings(option, api_server)
    assert mode_b.wanted_settings(option | {"allow_unverified_peers": True}, api_server)
    for allowed in (False, True):
        with serving(home, profile, HeldGateway(), allow_unverified_peers=allowed) as url:
            assert fetch(f"{url}/dispatch", TASK)[0] == (200 if allowed else 403)


@pytest.mark.parametrize(
    ("body", "headers", "status", "error"),
    [
        (TASK, {"Host": "rebound.invalid"}, 403, "foreign_host"),
        (TASK, {"Origin": "null"}, 403, "origin_not_allowed"),
        (TASK, {"Content-Type": "text/plain"}, 415, "content_type_not_json"),
        (TASK | {"prompt": "x" * 4 * BODY_LIMIT}, {}, 413, "body_too_large"),
        (b"{", {}, 400, "invalid_json:"),
        ([], {}, 400, "body_not_object"),
        ({"prompt": "x"}, {}, 400, "missing_taskId"),
        (TASK | {"prompt": " "}, {}, 400, "missing_prompt"),
        (TASK | {"stepIdx": "1"}, {}, 400, "invalid_stepIdx"),
        (TASK | {"deadlineAt": float("nan")}, {}, 400, "invalid_deadlineAt"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_never_reaches_the_agent(front, body, headers, status, error):
    found, answer = fetch(f"{front.url}/dispatch", body, headers)
    assert (found, answer["ok"], front.gateway.ran) == (status, False, [])
    assert answer["error"].startswith(f"hermes_agent_error:{error}")


@pytest.mark.parametrize("change", [{}, {"state": "disconnected"}, {"state": "absent"}])
def test_switching_it_off_holds_without_a_restart(home, front, change):
    run(home, **change).succeeded()
    assert (front.send()[0], fetch(f"{front.url}/health")[0], front.gateway.ran) == (503, 503, [])


def test_tasks_in_flight_are_capped_and_a_repeat_waits_for_the_first(front):
    front.gateway.let_go.clear()
    with ThreadPoolExecutor(MOST_IN_FLIGHT) as pool:
        first = pool.submit(front.send)
        wait_for(lambda: front.gateway.ran, "the first task")
        assert "deadline_exceeded" in front.send(stepIdx=1, deadlineAt=in_ms(0.1))[1]["error"]
        others = [pool.submit(front.send, taskId=name) for name in ("t", "b", "c")]
        wait_for(lambda: fetch(f"{front.url}/health")[0] == 503, "the cap")
        assert front.send(taskId="d")[0] == 429
        front.gateway.let_go.set()
        results = [each.result()[1] for each in (first, *others)]
    assert [result["metadata"].get("replayed") for result in results] == [None, True, None, None]
    assert len(front.gateway.ran) == 3


def test_another_prompt_with_the_same_ids_never_gets_the_first_answer(front, profile):
    prompts = ["First", "Second", "First", "Second"]
    assert [front.send(prompt=prompt)[1]["output"] for prompt in prompts] == prompts
    assert front.gateway.ran == ["First", "Second"]


def test_odd_ids_make_safe_sessions_and_old_results_are_forgotten(front, home):
    sessions = {front.send(taskId=name)[1]["metadata"]["sessionId"] for name in ("../a", "..\\a", "a\r\nb", "a" * 999)}
    assert (len(sessions), {len(session) for session in sessions}) == (4, {41})
    age_results(home, 8 * DAY)
    front.send()
    assert len(notes_in(home, DISPATCH)) == 1


def kept(home):
    return json.dumps(notes_in(home, DISPATCH))


def test_the_caller_gets_a_token_but_the_record_and_a_repeat_do_not(home, node, front):
    answers = [front.send(prompt=f"Use {KEY} or {node.token}")[1]["output"] for _again in range(2)]
    assert answers == [f"Use {KEY} or {node.token}", "Use [masked] or [masked]"]
    assert [secret in kept(home) for secret in (KEY, node.token)] == [False, False]


@pytest.mark.parametrize("choice", ["pause", "exclude", "store_turns"])
def test_without_consent_no_answer_is_kept_and_still_nothing_runs_twice(home, front, profile, monkeypatch, choice):
    monkeypatch.chdir(home.path)
    if choice == "store_turns":
        write(profile.config, read_json(profile.config) | {"store_turns": False})
    else:
        assert dkg_fleet(home, choice).returncode == 0
    assert front.send(prompt="quagga")[1]["output"] == "quagga"
    assert front.send(prompt="quagga")[1]["error"] == "hermes_agent_error:result_not_kept"
    assert (front.gateway.ran, "quagga" in kept(home)) == (["quagga"], False)


@pytest.mark.parametrize(
    ("words", "left"),
    [
        (["erase", "--all"], []),
        (["erase", "--older-than=2"], ["new", "hidden"]),
        (["forget", "--matching", "hidden"], ["old", "new"]),
    ],
)
def test_answers_are_erased_with_the_rest(home, node, front, profile, words, left):
    inside = Profile(profile.path)
    front.send(taskId="old", prompt="old quagga")
    age_results(home, 3 * DAY)
    for name in ("new", "hidden"):
        front.send(taskId=name, prompt=f"{name} quagga")
        remember_turn(inside.settings(), Turn(f"hermes:dkg:dispatch-{name}", "1", "Go", f"{name} quagga"))
    assert dkg_fleet(home, *words, "--yes").returncode == 0
    assert [name for name in ("old", "new", "hidden") if holds(home.store.parent, f"{name} quagga")] == left


@pytest.mark.parametrize(("retention", "days"), [({}, 8), ({"retention_days": 2}, 3)])
def test_an_answer_expires_although_no_task_comes(home, front, profile, monkeypatch, retention, days):
    write(profile.config, read_json(profile.config) | retention)
    front.send(taskId="old", prompt="quagga")
    age_results(home, (days - 1.5) * DAY)
    front.send()
    age_results(home, 1.5 * DAY)
    monkeypatch.setattr("dkg_fleet.hermes.mode_b.server.SWEEP_SECONDS", 0)
    monkeypatch.setattr("dkg_fleet.sync.waking._start", start_worker)
    wait_for(lambda: not holds(home.store.parent, "quagga"), "the record to go")
    assert "Hello" in kept(home)


def test_a_run_sweeps_what_an_earlier_release_left_in_clear(home, profile, node):
    run(home).succeeded()
    record = {"formatVersion": 1, "promptDigest": "0", "result": {"ok": True, "output": f"Use {KEY}", "metadata": {}}}
    recent, old = (write(profile.state_dir / "mode-b" / name, record) for name in ("a.json", "b.json"))
    age(recent, 6 * DAY)
    age(old, 8 * DAY)
    converge(home)
    assert [record["result"]["output"] for record in notes_in(home, DISPATCH).values()] == ["Use [masked]"]
    assert not holds(home.path, KEY)


def test_health_is_red_and_no_task_is_spent_while_the_gateway_cannot_work(home, profile, closed_url):
    with gateway_double.Gateway() as rejecting:
        for url, state, cause in [
            (rejecting.url, "retrying", "api_server_not_running"),
            (rejecting.url, "connected", "gateway_http_401"),
            (closed_url, "connected", "gateway_unreachable"),
        ]:
            gateway_double.announce(profile, platforms={"api_server": {"state": state}})
            with serving(home, profile, GatewayApi(Profile(profile.path), url, "key")) as front:
                refused = (503, {"ok": False, "error": f"hermes_agent_error:{cause}"})
                assert fetch(f"{front}/dispatch", TASK) == refused
                assert fetch(f"{front}/health")[0] == 503
    assert notes_in(home, DISPATCH) == {}


def test_hermes_health_names_a_server_that_is_missing_or_not_ours(home, profile, node, closed_url):
    with gateway_double.Gateway() as gateway, gateway_double.Gateway() as stranger:
        for url, cause in ((closed_url, "does not answer"), (stranger.url, "Another program")):
            run(home, config={"gateway_url": gateway.url}, mode_b=enabled_at(url)).succeeded()
            assert cause in health(home).failing["mode_b"]["detail"]


@pytest.mark.skipif(os.geteuid() != 0, reason="needs a second account")
@pytest.mark.parametrize("allowed", [False, True])
def test_another_local_user_is_refused(home, profile, allowed):
    gateway = HeldGateway()
    with serving(home, profile, gateway, allow_unverified_peers=allowed) as url:
        result = run_module("prismer_dispatch", home, uid=NOBODY, url=url, task_id="t", capability="llm", prompt="Hi")
    assert ("mode_b_403" in result["error"], "peer_is_another_user" in result["error"]) == (True, True)
    assert gateway.ran == []


def test_tasks_through_the_real_hermes(home, profile, node, model, hermes, tmp_path):
    url = free_url()
    variables = {"hermes_adapter_gateway_url": hermes.url, "hermes_adapter_mode_b": enabled_at(url)}
    Controller(tmp_path / "controller").add_host("laptop", home).playbook("dkg.fleet.hermes", **variables).succeeded()

    def dispatch(task_id, prompt="Go", **more):
        arguments = {"task_id": task_id, "capability": "llm", "prompt": prompt, "timeout": 90}
        return run_module("prismer_dispatch", home, url=url, **arguments, **more)

    with ThreadPoolExecutor(1) as pool, hermes.gateway():
        wait_for(lambda: answers(url), "the Mode B server")
        wait_for(lambda: health(home)["status"] == "ready", "health")
        assert "mode_b" in [check["name"] for check in health(home)["checks"]]

        model.script(Answer("Let me look.", tool=("dkg_status", {})), Answer("The node is up."))
        first = dispatch("one", "Is the node up?", step_idx=0).succeeded()
        assert (first["output"], first["metadata"]["sessionId"]) == ("The node is up.", "dispatch-one")
        wait_for(lambda: node.turns, "the turn in DKG memory")
        assert (node.turns[0].user, node.turns[0].assistant) == ("Is the node up?", "The node is up.")

        dispatch("one", "And now?", step_idx=1).succeeded()
        assert "The node is up." in model.requests[-1].texts("assistant")

        asked = len(model.requests)
        assert dispatch("one", "Is the node up?", step_idx=0)["output"] == "The node is up."
        assert "deadline_exceeded" in dispatch("late", deadline_at=in_ms(-1))["error"]
        assert len(model.requests) == asked

        model.script(Answer(status=400, error="No such model"))
        failed = dispatch("two")
        assert (failed.failed, "No such model" in failed["error"]) == (True, True)

        # The answer came with a tool call, and nothing after it, so the end of the stream has no text.
        note = ("memory", {"action": "add", "target": "user", "content": "Ada likes tea."})
        model.script(Answer("Noted.", tool=note), Answer(""))
        assert dispatch("quiet")["output"] == "Noted."

        held = Answer(hold=True)
        model.script(held)
        dying = pool.submit(dispatch, "three")
        assert held.reached.wait(90)

    assert dying.result()["error"].startswith("mode_b_network:")
    assert run_module("prismer_health", home, url=url)["reason"] == "not_found:refused"
    with hermes.gateway():
        wait_for(lambda: answers(url), "the Mode B server")
        assert dispatch("three")["error"] == "hermes_agent_error:interrupted"
        assert dispatch("one", "Is the node up?", step_idx=0)["output"] == "The node is up."

        # Release 1.0.0 did not note which prompt a result answers, but Hermes' session tells.
        query = "UPDATE notes SET value = json_remove(value, '$.promptDigest') WHERE name LIKE 'dispatch %'"
        store_of(AccountPaths(home.path)).write(lambda tables: tables.execute(query).close())
        assert dispatch("one", "Is the node up?", step_idx=0)["metadata"]["replayed"]
        assert dispatch("three")["error"] == "hermes_agent_error:interrupted"
        for prompt in ("Something else", "And now?"):
            assert dispatch("one", prompt, step_idx=0)["output"].startswith(f"Echo: {prompt}")

        # A turn that outlives its deadline is hung up on, which Hermes notices at its next output.
        slow = Answer(hold=True, tool=("dkg_status", {}))
        model.script(slow, Answer(hold=True))
        assert "deadline_exceeded" in fetch(f"{url}/dispatch", TASK | {"deadlineAt": in_ms(3)})[1]["error"]
        slow.release()
        wait_for(lambda: "interrupted agent task" in hermes.log + hermes.gateway_log, "the interrupt")


def age_results(home, seconds):
    query = "UPDATE notes SET written = written - ? WHERE name LIKE 'dispatch %'"
    store_of(AccountPaths(home.path)).write(lambda tables: tables.execute(query, [seconds]).close())
