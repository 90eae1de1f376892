import os
import re

import jsonschema
import pytest

from tests.modules.node.machine import RECORDED_VERSION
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


def test_a_config_of_ours_follows_the_options_by_splice_but_keeps_its_network(machine):
    machine.run(network="mainnet-base", public_name="first").succeeded()
    theirs = machine.config.read_text().replace("{\n", '{\n\t"llm" : {"apiKey":"hunter2", "n": 1.50},\n', 1)
    write(machine.config, theirs)
    port = machine.reserve_port()

    result = machine.converge(network="testnet", public_name="second", port=port, auto_update=False)
    assert [step.split()[0] for step in result["steps"]] == ["stop", "set", "start"]
    expected = theirs.replace("first", "second").replace(str(machine.port), str(port))
    assert machine.config.read_text() == re.sub(r'("autoUpdate": {\s+"enabled": )true', r"\1false", expected)
    assert (result["daemon_url"], machine.status(result["daemon_url"])["name"]) == (
        f"http://127.0.0.1:{port}",
        "second",
    )
    assert "its own network, mainnet-base" in result.warnings
    assert "Run the agents' playbooks" in result.warnings
    assert "hunter2" not in str(result)
    assert not machine.converge(port=None)["changed"]


def test_a_node_is_not_stopped_for_a_config_that_cannot_follow(machine):
    machine.run().succeeded()
    assert f"has port {machine.faucet.port}" in machine.refusal(port=machine.faucet.port)
    machine.config.chmod(0o400)
    assert "is read-only" in machine.refusal(public_name="other")
    assert machine.status()["peerId"]


def test_a_config_from_before_the_mark_is_ours_until_the_developer_says_otherwise(machine):
    configure(machine)
    write(machine.config, {key: value for key, value in read_json(machine.config).items() if key != "managedBy"})
    assert not configure(machine)["changed"]
    configure(machine, public_name="renamed")
    assert configure(machine, port=9300)["changed"]

    write(machine.config, {**read_json(machine.config), "managedBy": "me"})
    result = configure(machine, cli_version=RECORDED_VERSION)
    assert (result["changed"], read_json(machine.config)["apiPort"]) == (False, 9300)
    assert "keeps its automatic updates on" in result.warnings


def test_accounts_with_one_port_are_refused_until_each_has_its_own(machine):
    assert "that of ops would both have port" in machine.refusal(_port_shared_with=["ops"])
    configure(machine)
    assert not configure(machine, _port_shared_with=["ops"])["changed"]  # it had the port first
    assert configure(machine, port=9301)["daemon_url"] == "http://127.0.0.1:9301"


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
        ({"cli_version": "10.0.18", "auto_update": True}, "Unset one of them"),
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
