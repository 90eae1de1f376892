"""The files that an account has once, from the first adapter's setup to the last one's removal."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.hermes import support as hermes
from tests.release.releases import call_tool
from tests.support import prime
from tests.support.command import dkg_fleet
from tests.support.crashes import killed_runs, litter
from tests.support.homes import Home, without_store, write

pytestmark = pytest.mark.slow


def agents(home, **options):
    return [agent["agent"] for agent in json.loads(dkg_fleet(home, "status", "--json", **options).stdout)["agents"]]


def test_the_first_agent_brings_the_command_and_the_last_takes_all_of_it(home, node, account):
    before = home.snapshot()
    prime.converge(home)
    hermes.converge(home, profile="work")
    assert agents(home) == ["hermes/work", "prime"]
    assert account.data.stat().st_mode & 0o777 == 0o700
    hermes.assert_valid(account.receipt, "account-receipt")
    for path in account.connections.iterdir():
        hermes.assert_valid(path, "connection")
    assert not prime.run(home)["changed"], "The bytecode is no change"

    prime.converge(home, state="absent")
    assert agents(home) == ["hermes/work"]
    write(account.data / "index.sqlite", "a cache")
    hermes.converge(home, profile="work", state="absent")
    assert home.snapshot() == before


def test_what_was_there_before_or_is_the_developers_stays(home, node, account):
    account.command.parent.mkdir(parents=True)
    prime.run(home).succeeded()
    write(account.data.with_name("other") / "file", "theirs")
    assert dkg_fleet(home, "pause").returncode == 0
    prime.converge(home, state="absent")
    assert sorted(path.name for path in (home.path / ".local").rglob("*")) == ["bin", "file", "other", "share"]
    assert (account.config / "choices.json").exists()

    (account.config / "choices.json").unlink()
    prime.run(home).succeeded()
    prime.converge(home, state="absent")
    assert not account.config.exists()


@pytest.mark.parametrize("state", ["present", "absent"])
def test_an_agent_whose_folder_was_deleted_does_not_count(home, node, account, state):
    prime.run(home).succeeded()
    hermes.run(home).succeeded()
    shutil.rmtree(hermes.Profile.of(home).path)
    prime.converge(home, state=state)
    assert agents(home) == ["prime"] if state == "present" else not (home.path / ".local").exists()


def test_runs_at_the_same_time_agree(home, node, account):
    def together(*calls):
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda call: call[0](home, state=call[1]).succeeded(), calls))

    for folder in (home.agent_dir, hermes.Profile.of(home).path):
        folder.mkdir(parents=True, exist_ok=True)
    before = home.snapshot()
    together((prime.run, "present"), (hermes.run, "present"))
    assert agents(home) == ["hermes/default", "prime"]
    together((prime.run, "absent"), (hermes.run, "absent"))
    assert home.snapshot() == before

    prime.run(home).succeeded()
    together((prime.run, "absent"), (hermes.run, "present"))
    assert agents(home) == ["hermes/default"]


@pytest.mark.parametrize("journey", ["present", "absent"])
def test_the_next_run_finishes_from_every_kill(home, node, account, journey):
    """The agent is in place already, or gone already, so that every step is the account's."""
    prime.run(home, register_with_node=False).succeeded()
    shutil.rmtree(home.path / ".local" if journey == "present" else home.agent_dir)
    for number in killed_runs("prime_adapter", home, state=journey, register_with_node=False):
        if account.command.exists():
            assert dkg_fleet(home, "--help").returncode == 0
        if number % 2 and journey == "present":
            prime.run(home, register_with_node=False).succeeded()
            assert "command" not in prime.health(home).failing
        else:
            prime.run(home, state="absent", register_with_node=False).succeeded()
            assert not account.data.exists()
            assert not account.command.exists()
        assert litter(home) == []


def test_it_survives_the_loss_of_its_python_and_a_move_of_the_home(home, node, account):
    prime.run(home).succeeded()
    write(next(account.releases.glob("*/python.path")), "/gone/python3\n")
    moved = Home(home.path.rename(home.path.with_name("it's moved")))
    assert agents(moved) == ["prime"]


def test_it_serves_its_own_home_however_it_is_called(home, node, account, tmp_path):
    prime.run(home).succeeded()
    assert agents(home, HOME=str(tmp_path)) == ["prime"]
    assert agents(home, HOME=str(tmp_path), command=".local/bin/dkg-fleet") == ["prime"]
    (tmp_path / "link").symlink_to(account.command)
    assert agents(home, command=tmp_path / "link") == ["prime"]
    shutil.rmtree(account.releases)
    assert "set it up again" in dkg_fleet(home, "status").stderr


def test_messages_give_the_full_path_unless_it_is_on_the_path(home, node, account):
    prime.run(home).succeeded()
    assert f"`{account.command} resume`" in dkg_fleet(home, "pause").stdout
    assert "`dkg-fleet resume`" in dkg_fleet(home, "status", PATH=str(account.command.parent)).stdout


DAMAGE = {
    "deleted": lambda account: account.command.unlink(),
    "edited": lambda account: write(account.command, account.command.read_text() + "exit 1\n"),
    "not executable": lambda account: account.command.chmod(0o600),
    "its release is changed": lambda account: write(next(account.releases.glob("*/main.py")), ""),
    "its data is deleted": lambda account: shutil.rmtree(account.data),
    "the agent is not listed": lambda account: shutil.rmtree(account.connections),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_health_notices_a_damaged_command_and_a_run_mends_it(home, node, account, damage):
    prime.run(home).succeeded()
    DAMAGE[damage](account)
    result = prime.health(home)
    check = "files" if damage.startswith("its ") else "command"
    assert (result["status"], check in result.failing) == ("drifted", True)
    prime.converge(home)
    assert prime.health(home).failing == {}


def link(home, name):
    (home.path / "dotfiles").mkdir()
    (home.path / name).parent.mkdir(exist_ok=True)
    (home.path / name).symlink_to(home.path / "dotfiles")


OBSTACLES = {
    "dkg-fleet is not ours": lambda home: write(home.path / ".local/bin/dkg-fleet", "#!/bin/sh\n", 0o755),
    "bin/dkg-fleet is not ours": lambda home: (home.path / ".local/bin/dkg-fleet").mkdir(parents=True),
    ".local is read-only": lambda home: (home.path / ".local").mkdir(0o555),
    ".local is not a folder": lambda home: write(home.path / ".local", ""),
    ".local is a link": lambda home: link(home, ".local"),
    "bin is a link": lambda home: link(home, ".local/bin"),
}


@pytest.mark.parametrize("cause", OBSTACLES)
def test_a_place_that_is_not_ours_gives_a_warning_and_is_left_alone(home, node, cause):
    OBSTACLES[cause](home)
    before = home.snapshot()
    result = prime.converge(home)
    assert result["status"] == "configured"
    assert cause in result.warnings
    assert before.items() <= home.snapshot().items()
    assert not any(home.path.glob("dotfiles/*"))
    health = prime.health(home)
    assert health["status"] == "idle"
    assert call_tool(home, "memory", "add", "It works all the same")["entries"] == 1
    assert cause in health.failing["command"]["detail"]
    assert "memory stays" in prime.converge(home, state="absent").warnings
    assert without_store(home) == before


def test_folders_that_became_read_only_do_not_stop_a_removal(home, node, account):
    prime.run(home).succeeded()
    for folder in (account.command.parent, account.data.parent):
        folder.chmod(0o500)
    assert "Delete it by hand" in prime.converge(home, state="absent").warnings
    assert list(account.data.iterdir()) == []


@pytest.mark.parametrize("was_there", [False, True])
def test_an_empty_config_folder_goes_only_if_we_made_it(home, node, account, was_there):
    if was_there:
        account.config.parent.mkdir()
    prime.run(home).succeeded()
    assert [dkg_fleet(home, verb).returncode for verb in ("exclude", "include")] == [0, 0]
    prime.converge(home, state="absent")
    assert account.config.parent.exists() == was_there


def test_the_command_runs_a_deep_erase(home, node):
    prime.run(home).succeeded()
    node.stop()
    log = write(home.dkg_home / "daemon.log", "A query")
    done = dkg_fleet(home, "erase", "--deep", "--yes")
    assert (done.returncode, log.exists()) == (0, False), done.stderr
