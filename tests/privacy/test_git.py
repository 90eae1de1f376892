"""In a home or an agent's folder that is a repository, `git add -A` stages no conversation and no credential."""

import shutil
import subprocess

import pytest

from tests.coding_agents.support import Host, connect, settle
from tests.support.coding_adapters import Adapter
from tests.support.coding_agents import Claude
from tests.support.command import dkg_fleet
from tests.support.homes import write
from tests.support.modules import converge
from tests.support.tools import holds

pytestmark = pytest.mark.slow

SAID = "The quagga costs 91,000 euros."


def git(home, folder, *arguments):
    done = subprocess.run(["git", *arguments], cwd=folder, env=home.environ(), capture_output=True, text=True)
    assert not done.stderr.startswith("fatal"), done.stderr
    return done.stdout.splitlines()


def staged(home, folder, word="quagga"):
    """The files with this word that git stages. The agents' own transcripts are theirs."""
    assert any(word.encode() in path.read_bytes() for path in folder.rglob("*") if path.is_file())
    git(home, folder, "init")
    git(home, folder, "add", "-A")
    return git(home, folder, "grep", "--cached", "-l", word, "--", ":!*.jsonl")


def test_the_whole_home_with_turns_facts_and_a_waiting_prompt_also_after_a_removal(home, node, model):
    connect(home, "claude")
    Claude(home, model).run(SAID)
    dkg_fleet(home, "add", SAID)
    Host(home, "claude").prompt(SAID)
    settle(home)
    assert staged(home, home.path) == []
    assert str(home.store.parent) in converge("claude_adapter", home, state="absent").warnings
    assert (holds(home.store.parent, "quagga"), staged(home, home.path)) == (True, [])


@pytest.mark.parametrize("state", ["present", "absent"])
@pytest.mark.parametrize(("agent", "folder"), [("codex", ".codex"), ("prime", ".prime/agent"), ("hermes", ".hermes")])
def test_a_queue_that_an_earlier_release_left(v1_1_0, home, node, agent, folder, state):
    v1_1_0.run(f"{agent}_adapter", home)
    write(home.path / folder / "dkg-unsent/1.json", {"formatVersion": 1, "turn": {"userMessage": SAID}})
    converge(f"{agent}_adapter", home, state=state)
    assert staged(home, home.path) == []


@pytest.mark.parametrize("repository", ["before", "after", "worktree"])
def test_the_backup_of_a_file_that_the_developer_ignores(home, node, tmp_path, repository):
    claude = Adapter("claude", home)
    write(claude.settings, {"env": {"ANTHROPIC_API_KEY": "made-up-credential"}})
    write(home.path / ".gitignore", "settings.json\n")
    if repository == "worktree":
        git(home, tmp_path, "init", "main")
        git(home, tmp_path / "main", "-c", "user.name=a", "-c", "user.email=a@b", "commit", "--allow-empty", "-m.")
        git(home, tmp_path / "main", "worktree", "add", "../tree")
        shutil.move(tmp_path / "tree/.git", home.path)
    elif repository == "after":
        claude.converge()
    if repository != "worktree":
        git(home, home.path, "init")
    assert ".gitignore" not in claude.converge().warnings
    claude.converge(state="absent")
    assert list(claude.folder.glob("settings.json.bak.*"))
    assert staged(home, home.path, "made-up-credential") == []


def test_a_repository_above_the_home_is_left_alone(home, node, tmp_path):
    git(home, tmp_path, "init")
    before = (tmp_path / ".git/info/exclude").read_bytes()
    Adapter("claude", home).use().converge()
    assert (tmp_path / ".git/info/exclude").read_bytes() == before
