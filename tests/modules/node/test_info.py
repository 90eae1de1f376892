from tests.modules.node.machine import RECORDED_VERSION
from tests.support.modules import run_module


def info(machine, **environment):
    before = machine.home.snapshot()
    result = run_module("dkg_node_info", machine.home, environment={**machine.environment, **environment}).succeeded()
    assert (result["changed"], machine.home.snapshot()) == (False, before)
    return result


def test_a_bare_account_is_told_what_it_lacks(machine):
    result = info(machine, PATH=str(machine.folder / "empty"))
    assert (result["configured"], result["running"], result["daemon_url"]) == (False, False, None)
    assert result["versions"] == {"node": None, "cli": None, "nodejs": None}
    assert "Install Node.js 22.13" in result["unmet_requirements"][0]


def test_a_node_is_described_without_its_secrets(machine, manager):
    machine.run(service=True, public_name="ada").succeeded()
    result, addresses = info(machine), machine.wallets("address")
    assert (result["name"], result["network"], result["daemon_url"]) == ("ada", "mainnet-gnosis", machine.url)
    assert (result["agent_address"], result["wallet_addresses"]) == (addresses[1], addresses)
    assert (result["peer_id"], result["service"]["state"]) == (machine.status()["peerId"], "running")
    assert result["versions"]["node"] == result["versions"]["cli"] == RECORDED_VERSION
    assert not any(secret in str(result) for secret in machine.secrets())
    assert set(machine.logged("probes")) == {"None"}, "a token was sent"

    machine.run(state="stopped").succeeded()
    result = info(machine)
    assert (result["running"], result["peer_id"], result["service"]["state"]) == (False, None, "off")
    assert result["agent_address"] == addresses[1]
