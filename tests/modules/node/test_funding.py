import json
from functools import partial

import jsonschema
import pytest

from tests.doubles.node.wire import Reply
from tests.modules.node.machine import pay
from tests.support.crashes import litter
from tests.support.homes import ROOT, read_json, write


def asked_for(machine):
    return [request.body["wallets"] for request in machine.faucet.requests]


def test_a_testnet_node_is_funded_once_and_its_keys_stay_put(machine):
    result = machine.converge(
        network="testnet", public_name="Zo\xeb's node", faucet_url=f"{machine.faucet.url}/faucet/fund"
    )

    addresses = machine.wallets("address")
    assert (result["funded_wallets"], result.warnings) == (addresses, "")
    [request] = machine.faucet.requests
    assert (request.method, request.path) == ("POST", "/faucet/fund")
    assert request.body == {"mode": "v10_base_sepolia", "wallets": addresses}
    assert request.headers["idempotency-key"] == "init-v10_base_sepolia-Zo_'s node-" + ",".join(sorted(addresses))
    jsonschema.validate(read_json(machine.record), read_json(ROOT / "schemas" / "node-funding.schema.json"))
    assert machine.record.stat().st_mode & 0o777 == 0o600

    others = {
        name: file for name, file in machine.home.snapshot().items() if not name.endswith(("wallets.json", "token"))
    }
    everything_else = f"{json.dumps(result)} {request} {others}"
    assert not any(secret in everything_else for secret in machine.secrets())

    machine.run(state="stopped").succeeded()
    assert machine.converge()["funded_wallets"] == []
    assert len(machine.faucet.requests) == 1


def test_funding_can_be_put_off(machine):
    machine.converge(network="testnet", fund=False)
    assert machine.faucet.requests == []
    assert machine.converge()["funded_wallets"] == machine.wallets("address")


@pytest.mark.parametrize(("own", "calls"), [({"networkConfig": "mainnet-base"}, 0), ({}, 1)])
def test_the_nodes_own_network_decides(machine, own, calls):
    write(machine.config, {"name": "old", "apiPort": machine.port, **own})
    machine.converge(network="testnet" if own else "mainnet-base")
    assert len(machine.faucet.requests) == calls


def test_more_than_four_wallets_take_more_calls(machine):
    machine.behave(wallets=5)
    addresses = machine.converge(network="testnet")["funded_wallets"]
    assert addresses == machine.wallets("address")
    assert asked_for(machine) == [addresses[:4], addresses[4:]]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(429, {"error": "RATE_LIMITED"}), "three calls in eight hours"),
        (Reply(409, {"error": "IDEMPOTENCY_CONFLICT"}), "HTTP 409"),
        (Reply(200, b"<html>"), "did not report both"),
        (Reply(200, {"results": [None]}), "did not report both"),
        (partial(pay, status_of=lambda *_: "cooldown_active"), "once in 12 hours"),
        (None, "not reachable"),
    ],
)
def test_a_failure_is_a_warning_and_no_change_and_the_next_run_asks_again(machine, reply, cause):
    machine.faucet.reply = reply
    for is_first in (True, False):
        result = machine.run(network="testnet").succeeded()
        assert (result["changed"], result["started"], result["funded_wallets"]) == (is_first, True, [])
        assert cause in result.warnings
        assert machine.wallets("address")[0] in result.warnings
    assert len(machine.faucet.requests) == 2

    machine.faucet.reply = pay
    assert len(machine.converge()["funded_wallets"]) == 4


def test_a_wallet_that_got_only_half_is_asked_for_again_alone(machine):
    machine.run(network="testnet", fund=False).succeeded()
    *lucky, unlucky = machine.wallets("address")
    machine.faucet.reply = partial(pay, status_of=lambda *leg: "failed" if leg == (unlucky, "eth") else "success")
    result = machine.run().succeeded()
    assert (result["changed"], result["funded_wallets"]) == (True, lucky)
    assert f"did not fund {unlucky}:" in result.warnings

    machine.faucet.reply = pay
    machine.converge()
    assert asked_for(machine)[1:] == [[unlucky]]


def test_nothing_but_addresses_leaves_the_wallet_file(machine):
    machine.run(network="testnet", fund=False).succeeded()
    key = machine.secrets()[0]
    for content in ({"adminWallet": {"address": key}, "wallets": 3}, f'{{"privateKey": "{key}'):
        write(machine.dkg_home / "wallets.json", content)
        result = machine.converge()
        assert "no address could be read" in result.warnings
        assert key not in json.dumps(result)
    assert machine.faucet.requests == []


def test_a_record_from_a_newer_release_is_refused(machine):
    write(machine.record, {"formatVersion": 2})
    assert "newer dkg.fleet" in machine.refusal(network="testnet")


def test_a_damaged_record_is_replaced_without_following_a_link(machine):
    target = write(machine.home.path / "notes", "mine")
    machine.dkg_home.mkdir()
    machine.record.symlink_to(target)
    assert machine.converge(network="testnet")["funded_wallets"] == read_json(machine.record)["fundedWallets"]
    assert target.read_text() == "mine"


def test_a_run_that_is_killed_while_funding_repeats_only_the_same_request(machine):
    machine.run(network="testnet", fund=False).succeeded()
    kill_at = 1
    while machine.run(kill_at=kill_at) is None:
        machine.converge()
        assert read_json(machine.record)["fundedWallets"] == machine.wallets("address")
        assert litter(machine.home) == []
        machine.record.unlink()
        kill_at += 1
    assert kill_at > 3
    assert len({request.headers["idempotency-key"] for request in machine.faucet.requests}) == 1
