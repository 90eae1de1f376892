"""hermes_health names each fault, and a rerun mends those that are ours to mend."""

import json
import os
import socket
import sys

import pytest

from tests.hermes import installs
from tests.hermes.gateway_double import Gateway, announce
from tests.hermes.real import BIN
from tests.hermes.support import MEM0, converge, health, run, set_up_by_upstream
from tests.support.crashes import age
from tests.support.homes import read_json, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("loaders_only")]


@pytest.fixture
def gateway(home, profile, node):
    write(profile.settings, MEM0)
    with Gateway() as gateway:
        run(home, config={"gateway_url": gateway.url}).succeeded()
        gateway.key = profile.variables["API_SERVER_KEY"]
        announce(profile)
        yield gateway


@pytest.fixture
def stopped(home, node, closed_url):
    run(home, config={"gateway_url": closed_url}).succeeded()


def only_failure(result, status):
    assert (result["status"], len(result.failing)) == (status, 1), result.failing
    (check,) = result.failing.values()
    return check["name"], check["detail"]


def test_all_is_well_and_nothing_is_written_or_given_away(home, node, gateway):
    installs.uv(home.path, "0.19.0")
    before = home.snapshot()
    result = health(home, require=["ready"]).succeeded()
    assert (result["provider"], result["profile"], result["skipped_checks"]) == ("dkg", "default", [])
    assert " ".join(sorted(check["name"] for check in result["checks"])) == (
        "agent aiohttp api_key choices command config env files gateway installed load memory modes node overrides "
        "profile provider queue recall registration rejected restart routing skill store token transcripts"
    )
    assert home.snapshot() == before
    assert gateway.key not in json.dumps(result)
    assert node.token not in json.dumps(result)


def test_the_other_statuses(home, stopped):
    assert (health(home)["status"], health(home).failing) == ("idle", {})
    assert "The status is idle, not ready" in health(home, require=["ready"])["msg"]
    for state in ("disconnected", "absent"):
        run(home, state=state).succeeded()
        assert health(home)["status"] == state


def _edit(path, old, new):
    write(path, path.read_text().replace(old, new))


DRIFT = {
    "provider": lambda profile: write(profile.settings, MEM0),
    "files": lambda profile: _edit(profile.plugin / "__init__.py", "register", "broken"),
    "config": lambda profile: _edit(profile.config, '"import_roots": []', '"import_roots": ["/"]'),
    "modes": lambda profile: profile.env.chmod(0o644),
    "env": lambda profile: _edit(profile.env, "API_SERVER_KEY", "# API_SERVER_KEY"),
}


@pytest.mark.parametrize("name", DRIFT)
def test_drift_is_named_and_mended(home, profile, stopped, name):
    DRIFT[name](profile)
    assert only_failure(health(home), "drifted")[0] == name
    converge(home)
    assert health(home)["status"] == "idle"


def test_a_config_that_hermes_ignores(home, profile, stopped):
    write(profile.settings, "memory: {provider: dkg}\na: [")
    assert "Hermes ignores all of" in only_failure(health(home), "drifted")[1]


def test_an_env_that_cannot_be_read(home, profile, stopped):
    write(profile.env, "A=1".encode("utf-16"))
    assert only_failure(health(home), "drifted")[0] == "env"


def test_the_provider_in_force_is_the_overlays(home, stopped, tmp_path):
    write(tmp_path / "etc" / "config.yaml", "memory: {provider: honcho}\n")
    result = health(home, environment={"HERMES_MANAGED_DIR": str(tmp_path / "etc")})
    assert (only_failure(result, "degraded")[0], result["provider"]) == ("provider", "honcho")


def test_tools_only_needs_the_plugin_enabled(home, profile, stopped):
    run(home, config={"memory_mode": "tools-only"}).succeeded()
    assert health(home)["status"] == "idle"
    profile.rewrite_as_hermes_does(plugins={"enabled": ["dkg"], "disabled": ["dkg"]})
    assert "plugins.disabled" in only_failure(health(home), "degraded")[1]
    profile.rewrite_as_hermes_does(plugins={})
    assert "does not enable the plugin" in only_failure(health(home), "drifted")[1]


def test_a_rejected_key_is_not_a_stopped_gateway_and_is_not_replaced(home, profile, gateway):
    gateway.key = "the-one-it-started-with"
    name, detail = only_failure(health(home), "degraded")
    assert (name, detail.startswith("Key rejected")) == ("api_key", True)
    assert not converge(home)["changed"]


@pytest.mark.parametrize("other", [{"model": "research"}, {"pid": 1}])
def test_another_profiles_gateway_with_the_same_key(home, gateway, other):
    vars(gateway).update(other)
    assert only_failure(health(home), "degraded")[0] == "profile"


@pytest.mark.skipif(os.geteuid() != 0 or sys.platform != "linux", reason="needs a second account, and /proc")
def test_another_accounts_port_gets_no_key(home, node):
    os.seteuid(65534)
    try:
        theirs = Gateway()
    finally:
        os.seteuid(0)
    with theirs:
        run(home, config={"gateway_url": theirs.url}).succeeded()
        assert "another account" in only_failure(health(home), "degraded")[1]
        assert theirs.keys_seen == []


def test_a_gateway_that_runs_without_its_api_server(home, profile, stopped):
    announce(profile, platforms={"api_server": {"state": "retrying"}})
    assert "its API server (retrying) is not at" in only_failure(health(home), "degraded")[1]


@pytest.mark.parametrize("left", [{"gateway_state": "stopped"}, {"pid": 2**22 + 1}, {"pid": "x"}, {"start_time": -1}])
def test_the_files_of_a_gateway_that_has_ended_mean_nothing(home, profile, stopped, left):
    announce(profile, **left)
    assert health(home)["status"] == "idle"


def test_a_gateway_that_hangs_is_waited_for_once(home, node):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        run(home, config={"gateway_url": f"http://127.0.0.1:{silent.getsockname()[1]}"}).succeeded()
        assert "no answer in time" in health(home, timeout=0.5).failing["gateway"]["detail"]


def test_aiohttp_is_looked_for_in_hermes_own_python(home, stopped):
    assert only_failure(health(home, hermes_python=sys.executable), "degraded")[0] == "aiohttp"
    write(home.path / ".local" / "bin" / "hermes", f'#!/bin/sh\nexec "{BIN}/hermes" "$@"\n', 0o755)
    assert {"name": "aiohttp", "ok": True, "detail": "Hermes has aiohttp.", "fix": ""} in health(home)["checks"]


def test_a_restart_is_advised_until_it_has_happened(home, profile, gateway):
    age(profile.path / "gateway_state.json", 60)
    result = health(home)
    assert (only_failure(result, "ready")[0], result["restart_needed"]) == ("restart", True)
    assert run(home)["restart_needed"]
    announce(profile)
    assert not health(home)["restart_needed"]
    assert not converge(home, config={"context_graph": "team"})["restart_needed"]


def test_the_node_and_its_record(home, node, stopped):
    record = node.integrations["hermes"]
    record["transport"]["gatewayUrl"] = "http://127.0.0.1:1"
    assert only_failure(health(home), "degraded")[0] == "routing"
    record["enabled"] = False
    assert only_failure(health(home), "degraded")[0] == "registration"
    node.stop()
    assert only_failure(health(home), "degraded")[0] == "node"


def test_a_further_profile_is_well_while_the_record_names_one_that_is_set_up(home, node, gateway, closed_url):
    run(home, profile="work", register_with_node=False, config={"gateway_url": closed_url}).succeeded()
    assert health(home, profile="work")["status"] == "idle"
    run(home, state="absent", register_with_node=False).succeeded()
    assert only_failure(health(home, profile="work"), "degraded")[0] == "routing"


def test_advice_on_overrides_and_unsent_writes(home, profile, stopped):
    run(home, config={"allow_direct_publish": False}).succeeded()
    write(profile.env, profile.env.read_text() + "DKG_ALLOW_DIRECT_PUBLISH=1\n")
    write(profile.unsent / "1.json", "{}")
    result = health(home)
    assert (result["status"], list(result.failing), result["unsent_turns"]) == ("idle", ["overrides", "queue"], 1)


def test_upstreams_setup_is_drift_until_it_is_taken_over(home, node, closed_url):
    profile = set_up_by_upstream(home, "replaced-provider")
    write(profile.config, {**read_json(profile.config), "bridge": {"gatewayUrl": closed_url}})
    assert health(home)["status"] == "drifted"
    converge(home)
    assert health(home)["status"] == "idle"
