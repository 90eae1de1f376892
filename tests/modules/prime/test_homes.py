"""Homes as people really keep them."""

import os
import pwd
import tempfile
from pathlib import Path

import pytest

from tests.support.homes import TOKEN, Home, read_json, write
from tests.support.prime import backups, converge, extensions, refusal, round_trip, run

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("loaders_only")]

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to act as two accounts")


@pytest.fixture
def dotfiles(home):
    write(home.path / "dotfiles/settings.json", '{"theme": "dark"}', 0o644)
    home.agent_dir.mkdir(parents=True)
    home.settings.symlink_to("../../dotfiles/settings.json")
    return home.path / "dotfiles"


@pytest.fixture
def others_home():
    nobody = pwd.getpwnam("nobody")
    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, nobody.pw_uid, -1)
        yield Home(Path(folder))


def test_a_link_into_dotfiles_is_kept_and_nothing_else_goes_there(home, dotfiles):
    converge(home, config={"bridge_token": TOKEN})
    assert home.settings.is_symlink()
    assert [path.name for path in dotfiles.iterdir()] == ["settings.json"]
    assert read_json(dotfiles / "settings.json")["extensions"] == [str(home.entry)]


def test_a_link_into_dotfiles_survives_the_round_trip(home, dotfiles):
    round_trip(home)


def test_a_read_only_target_is_refused_until_it_has_the_entry(home, node, dotfiles):
    dotfiles.chmod(0o555)
    assert str(home.entry) in refusal(home)
    write(dotfiles / "settings.json", {"extensions": [str(home.entry)]})
    assert converge(home)["status"] == "configured"
    assert "read-only" in refusal(home, state="absent")


def test_a_dangling_link_is_not_replaced(home, dotfiles):
    (dotfiles / "settings.json").unlink()
    assert "does not exist" in refusal(home)


def test_a_hard_link_is_not_cut(home):
    (home.path / "twin").hardlink_to(write(home.settings, "{}"))
    assert "hard link" in refusal(home)


def test_a_named_pipe_is_not_waited_for(home):
    home.agent_dir.mkdir(parents=True)
    os.mkfifo(home.settings)
    assert "not a regular file" in refusal(home)


@pytest.mark.parametrize("name", ["Ada Lovelace", "h\u00f4me \u4e2d", "[a-z]{1,2}", 'it\'s $HOME "x"', "what?*"])
def test_any_name_will_do_for_a_home(tmp_path, name):
    home = Home(tmp_path / name)
    write(home.settings, "{}")
    converge(home)
    assert [home.agent_dir / item for item in extensions(home)] == [home.entry]
    converge(home, state="absent")
    assert home.settings.read_text() == "{}"


@pytest.mark.parametrize("umask", [0o000, 0o022, 0o277])
def test_modes_do_not_depend_on_the_umask(home, umask):
    write(home.settings, "{}", 0o644)
    converge(home, umask=umask)
    for path in (home.state_dir, *home.state_dir.rglob("*"), *backups(home)):
        assert path.stat().st_mode & 0o777 == (0o700 if path.is_dir() else 0o600), path
    assert home.settings.stat().st_mode & 0o777 == 0o644


@pytest.mark.parametrize(
    ("arguments", "folder"),
    [
        ({"agent_dir": "~/mine", "environment": {"PRIME_AGENT_CODING_AGENT_DIR": "~/other"}}, "mine"),
        ({"environment": {"PRIME_AGENT_CODING_AGENT_DIR": ""}}, ".prime/agent"),
        ({"environment": {"PRIME_AGENT_CODING_AGENT_DIR": "~/other"}}, "other"),
    ],
)
def test_the_agents_folder_is_found_as_the_agent_finds_it(home, arguments, folder):
    result = converge(home, **arguments)
    assert (home.path / folder / "settings.json").exists()
    assert ("the node takes it literally" in result.warnings) == ("agent_dir" not in arguments)


@pytest.mark.parametrize("state", ["present", "disconnected", "absent"])
@pytest.mark.parametrize("name", ["dkg.json", "setup-state.json", "sessions", "undo.json", "adapter-prime-agent"])
def test_a_link_in_our_folder_is_never_followed(installed, name, state):
    outside = Home(installed.path / "outside")
    write(outside.path / "index.ts", "Precious", 0o644)
    link = installed.state_dir / name
    link.rename(installed.path / "moved")
    link.symlink_to(outside.path / "index.ts" if name.endswith(".json") else outside.path)
    before = outside.snapshot()
    converge(installed, state=state)
    assert outside.snapshot() == before


def test_a_run_meant_for_another_account_touches_nothing(home):
    assert "not as nobody" in refusal(home, user="nobody")


@needs_root
@pytest.mark.parametrize("state", ["present", "absent"])
def test_root_is_refused_in_somebody_elses_folder(home, others_home, state):
    assert "become_user: nobody" in run(home, state=state, agent_dir=str(others_home.agent_dir))["msg"]
    assert others_home.snapshot() == {}


@needs_root
def test_the_whole_lifecycle_needs_no_root(others_home):
    for state in ("present", "disconnected", "present", "absent"):
        assert converge(others_home, state=state, uid=others_home.path.stat().st_uid)["changed"]
    assert others_home.snapshot() == {}


def test_a_backup_that_cannot_be_kept_out_of_a_repository_is_warned_of(home):
    write(home.path / "dotfiles/prime/agent/settings.json", "{}")
    write(home.path / "dotfiles/.git/info/exclude", "", 0o444)
    (home.path / ".prime").symlink_to("dotfiles/prime")
    assert ".gitignore" in converge(home).warnings
