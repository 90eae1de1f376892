import os
import re

import jsonschema
import pytest

from tests.support.crashes import killed_runs, litter
from tests.support.homes import ROOT, read_json, write


def configure(machine, **arguments):
    return machine.converge(state="configured", **arguments)


@pytest.mark.parametrize("umask", [0o000, 0o277])
def test_a_new_node_gets_a_private_config_and_needs_no_command(machine, umask):
    machine.command.unlink()
    result = configure(machine, port=None, umask=umask)

    config = read_json(machine.config)
    jsonschema.validate(config, read_json(ROOT / "schemas" / "node-config.schema.json"))
    assert (config["networkConfig"], config["apiPort"]) == ("mainnet-gnosis", 9200)
    assert config["autoUpdate"] == {"enabled": True}
    assert re.fullmatch("dkg-node-[0-9a-f]{8}", config["name"])
    assert {path: mode for path, (mode, _) in machine.home.snapshot().items()} == {
        ".dkg": 0o700,
        ".dkg/config.json": 0o600,
    }
    assert (result["daemon_url"], result["started"], result["funded_wallets"]) == ("http://127.0.0.1:9200", False, [])
    assert "mainnet-gnosis" in result["diff"][1]["after"]


@pytest.mark.parametrize("network", ["mainnet-base", "testnet"])
def test_the_options_reach_a_new_config(machine, network):
    result = configure(machine, network=network, public_name='Zo\xeb\'s "node"')
    config = read_json(machine.config)
    assert (config["networkConfig"], config["apiPort"], config["name"]) == (network, machine.port, 'Zo\xeb\'s "node"')
    assert (result.warnings, machine.faucet.requests) == ("", [])


def test_the_home_is_the_option_else_the_environment_and_never_a_source_checkouts(machine):
    write(machine.home.path / ".dkg-dev" / "api.port", str(machine.port))
    environment = {"DKG_HOME": str(machine.home.path / "from-env")}
    configure(machine, dkg_home="~/n\xf6des [1]/*/$HOME", environment=environment)
    configure(machine, environment=environment)
    configure(machine)
    configs = {path for path in machine.home.snapshot() if path.endswith("config.json")}
    assert configs == {"n\xf6des [1]/*/$HOME/config.json", "from-env/config.json", ".dkg/config.json"}


@pytest.mark.parametrize(
    ("name", "text", "network"),
    [
        ("config.json", '{"networkConfig":"mainnet-base",\r\n\t"apiPort":9300}', "mainnet-base"),
        ("config.json", '{"apiPort": 9300.0}', "testnet"),
        ("config.yaml", "networkConfig: mainnet-base\rapiPort: 9300\r", "mainnet-base"),
        ("config.yaml", "networkConfig: mainnet-base\napiPort: 9300", "mainnet-base"),
        ("config.yaml", "\ufeffnetworkConfig : 'mainnet-base' # ours\r\n\"apiPort\": 9300\r\n", "mainnet-base"),
        ("config.yaml", "# networkConfig: mainnet-base\napiPort: 9300\n", "testnet"),
        ("config.yaml", "networkConfig: >-\n  mainnet-base\napiPort: 9300\n", "which could not be read"),
    ],
)
def test_an_existing_node_keeps_its_own_and_a_mismatch_is_a_warning(machine, name, text, network):
    write(machine.dkg_home / name, text, 0o644)
    before = machine.home.snapshot()

    result = configure(machine, network="mainnet-gnosis")
    assert f"its own network, {network}, rather than mainnet-gnosis" in result.warnings
    assert f"its own port, 9300, rather than {machine.port}" in result.warnings
    assert (result["changed"], result["daemon_url"]) == (False, "http://127.0.0.1:9300")
    assert machine.home.snapshot() == before
    assert configure(machine, port=None).warnings == ""


@pytest.mark.parametrize(("host", "url"), [("0.0.0.0", "http://127.0.0.1:9300"), ("::1", "http://[::1]:9300")])
def test_the_address_follows_the_configs_host(machine, host, url):
    write(machine.config, {"apiHost": host, "apiPort": 9300})
    assert configure(machine)["daemon_url"] == url


def test_a_port_that_is_no_number_is_reported(machine):
    write(machine.config, {"apiPort": "n/a"})
    assert "cannot be read as a port" in configure(machine, port=None).warnings


def test_a_byte_order_mark_is_read_and_reported(machine):
    write(machine.config, '\ufeff{"apiPort": 9300}')
    result = configure(machine, port=None)
    assert result["daemon_url"] == "http://127.0.0.1:9300"
    assert "byte order mark" in result.warnings


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"rpcKey": "hunter2"\n// mine\n}', "line 2, column 1"),
        ("", "line 1, column 1"),
        ("[]", "does not hold a JSON object"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_damaged_config_is_refused_and_left_alone(machine, text, cause):
    write(machine.config, text)
    message = machine.refusal()
    assert str(machine.config) in message
    assert cause in message
    assert "hunter2" not in message


def test_a_dangling_link_is_not_replaced(machine):
    machine.dkg_home.mkdir()
    machine.config.symlink_to("../dotfiles/dkg.json")
    assert "link to a file that does not exist" in machine.refusal()


def test_a_read_only_folder_is_refused(machine):
    machine.dkg_home.mkdir(0o500)
    assert "not a folder that this account may write in" in machine.refusal()


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_root_is_refused_in_anothers_home(machine):
    os.chown(machine.home.path, 65534, 65534)
    assert "become_user" in machine.refusal()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"network": "mainnet"}, "mainnet-gnosis, mainnet-base, testnet"),
        ({"port": 65536}, "from 1 to 65535"),
        ({"public_name": "two\nlines"}, "one line"),
        ({"dkg_home": "relative"}, "absolute path"),
        ({"bin_dirs": ["bin"]}, "absolute path"),
        ({"timeout": 0}, "timeout must be"),
        ({"cli_version": "latest"}, "exact version"),
        ({"cli_version": "^10.0.18"}, "exact version"),
        ({"faucet_url": "faucet"}, "not a usable address"),
        ({"user": "nobody"}, "not as nobody"),
    ],
)
def test_bad_options_are_refused(machine, arguments, cause):
    assert cause in machine.refusal(**arguments)


def test_a_run_that_is_killed_at_any_point_is_finished_by_the_next(machine):
    for _ in killed_runs("dkg_node", machine.home, **machine.arguments(state="configured")):
        configure(machine)
        assert read_json(machine.config)["apiPort"] == machine.port
        assert litter(machine.home) == []
