"""Which folders are one project, and what an exclusion covers."""

import json
import shutil

import pytest
from dkg_fleet.recall.audience import Audience
from dkg_fleet.shared.errors import GuardError

from tests.support.homes import write
from tests.support.repositories import git, repository, worktree
from tests.support.tools import store_turn

pytestmark = pytest.mark.usefixtures("account")

LEDGER, REMOTE = "git.example/acme/ledger", "git@git.example:acme/ledger.git"
PNPM, QUESTION = "This repo uses pnpm", "does the repo use pnpm?"
EVERYTHING = "SELECT * WHERE { ?s ?p ?o }"


@pytest.fixture
def ledger(home):
    return repository(home.path / "clients" / "acme" / "ledger", REMOTE)


@pytest.fixture
def shop(home):
    return repository(home.path / "shop", "https://git.example/other/shop")


@pytest.fixture
def at(dkg, monkeypatch):
    """The tools of a session in that folder."""
    return lambda folder: monkeypatch.chdir(folder) or dkg


def listed(dkg):
    return {
        item.get("text") or item["prompt"]: item["project"] for item in json.loads(dkg.typed("list --json"))["items"]
    }


@pytest.mark.parametrize(
    "url",
    [
        REMOTE,
        "git.example:/acme/ledger",
        "ssh://git@GIT.example:2222/acme/ledger.git",
        "https://ada:made%20up@git.example/acme/ledger.git/",
        "https://git.example/acme/ledger?key=made-up;x#top",
        "git://git.example/acme/ledger/.git",
    ],
)
def test_a_project_is_the_remotes_host_and_path(at, home, url):
    folder = repository(home.path / "any")
    git(folder, "remote", "add", "fork", "https://git.example/ada/ledger")
    git(folder, "remote", "add", "origin", url)
    assert at(folder / "api").memory("add", PNPM)["project"] == LEDGER


def test_a_config_as_people_save_it(at, ledger):
    text = f'\ufeff[core]\r\n\turl = no\r\n[Remote "work"] ; mine\r\n# url = old\r\n  URL="{REMOTE}" # new\r\n'
    write(ledger / ".git" / "config", text)
    assert at(ledger).memory("add", PNPM)["project"] == LEDGER


@pytest.mark.parametrize("remote", [REMOTE, None])
def test_worktrees_and_clones_are_one_project_and_no_other_folder_is(at, home, shop, remote):
    first = repository(home.path / "first", remote)
    git(home.path, "clone", "first", "second")
    git(home.path, "clone", "--bare", f"file://{first}", "bare.git")
    own = [first / "api", home.path / "second", worktree(first, home.path / "tree")]
    own += [worktree(home.path / "bare.git", home.path / "of-bare")]
    own += [repository(home.path / "third", "https://git.example/acme/ledger")] if remote else []
    at(own[2]).memory("add", PNPM)
    at(own[2]).say("The repo moved to pnpm for 900 euros")
    for folder in own:
        assert [set(item) for item in at(folder).recall(QUESTION)] == [{"fact"}, {"user", "agent"}], folder
    for folder in (shop, home.path, repository(first / "vendor" / "inner")):
        dkg = at(folder)
        at_start = Audience(dkg.settings, "").at_start(with_all_facts=True).block
        assert (dkg.recall(QUESTION), dkg.found(QUESTION), at_start) == ([], [], "")
    assert set(listed(dkg).values()) == {LEDGER if remote else str(first)}


def test_what_holds_everywhere_and_what_is_labelled(at, dkg, home, ledger, shop, account):
    at(ledger).memory("add", PNPM)
    dkg.memory("add", "The user likes pnpm", "user")
    dkg.memory("add", "Every repo may use pnpm", everywhere=True)
    at(home.path).memory("add", "pnpm is in the repo of packages")
    shutil.rmtree(account / "store")
    assert len(at(shop).found("pnpm")) == 3
    assert PNPM not in dkg.found("pnpm")

    dkg.configure(recall_from="all")
    assert dkg.recall(QUESTION)[-1] == {"other_project": LEDGER, "fact": PNPM}
    last = dkg.memory_search("pnpm")["hits"][-1]
    assert (last["other_project"], len(last["date"])) == (LEDGER, 10)


def test_a_folder_that_was_stored_is_recalled_in_its_repository(at, home, shop):
    folder = repository(home.path / "young")
    at(folder).memory("add", PNPM)
    at(folder).say("We moved the repo to pnpm")
    git(folder, "remote", "add", "origin", REMOTE)
    assert len(at(repository(home.path / "clone", REMOTE)).recall(QUESTION)) == 2
    assert at(shop).recall(QUESTION) == []


def test_an_edit_neither_sees_nor_takes_another_projects_fact(at, dkg, ledger, shop):
    at(ledger).memory("add", PNPM)
    dkg.memory("add", "Acme pays for pnpm support")
    at(shop).memory("add", PNPM)
    assert dkg.memory("remove", "pnpm")["removed"] == [PNPM]
    assert listed(dkg) == {PNPM: LEDGER, "Acme pays for pnpm support": LEDGER}
    dkg.memory("add", PNPM)
    (own,) = (one["id"] for one in json.loads(dkg.typed("list --json"))["items"] if "shop" in one["project"])
    dkg.typed(f"forget {own} --yes")
    assert listed(dkg)[PNPM] == LEDGER


def test_no_query_reads_another_projects_memory(at, dkg, node, ledger, shop):
    store_turn(node, "From no project", "Noted.")
    at(ledger).memory("add", PNPM)
    assert PNPM in str(dkg.query(EVERYTHING, "agent-context", "working-memory"))
    assert "From no project" in str(at(shop).query(EVERYTHING, "agent-context", "working-memory", None, "chat-turns"))
    at(ledger).say("Acme pays 900")
    at(shop)
    for name in (None, "memory", "chat-turns", "turn-notes"):
        with pytest.raises(GuardError, match="other projects"):
            dkg.query(EVERYTHING, "did:dkg:context-graph:agent-context", "working-memory", None, name)
    with pytest.raises(GuardError, match="other projects"):
        dkg.knowledge_asset_query("agent-context", "chat-turns")
    assert "Acme pays" in str(dkg.configure(recall_from="all").knowledge_asset_query("agent-context", "chat-turns"))


@pytest.mark.parametrize("where", ["repository", "worktree"])
def test_exclude_covers_the_whole_project_until_it_is_included(at, home, ledger, shop, where):
    tree, clone = worktree(ledger, home.path / ".codex/tree"), repository(home.path / "clone", REMOTE)
    inner = repository(tree / "vendor")
    assert str(ledger) in at(tree if where == "worktree" else ledger).typed("exclude")
    for folder in (ledger, tree / "api", clone, inner):
        assert not at(folder).say("Private"), folder
        with pytest.raises(GuardError, match="you have excluded"):
            at(folder).memory("add", PNPM, everywhere=True)
    assert at(shop).say("Open")
    assert "is no longer" in at(clone).typed("include")
    assert at(tree).say("Open again")


@pytest.mark.parametrize("pattern", ["~/clients/*", "~/clients/ac?e/", "~/**/ledger", "~/*/[a-c]*", "~/link/*", "~"])
def test_a_pattern_excludes_its_folders_and_their_worktrees(at, dkg, home, ledger, shop, tmp_path, pattern):
    (home.path / "link").symlink_to(home.path / "clients")
    dkg.configure(exclude_paths=[pattern])
    assert not any(at(one).say("Private") for one in (ledger / "api", worktree(ledger, tmp_path / "tree")))
    assert at(shop).say("Open") is (pattern != "~")


def test_the_developers_pattern_and_a_folder_of_a_repository(at, dkg, home, ledger, shop):
    dkg.typed("exclude ~/clients/*")
    dkg.typed("exclude ~/shop/api")
    tree = worktree(shop, home.path / "tree")
    assert [at(one).say("Hello") for one in (ledger, tree / "api", tree)] == [False, False, True]
    assert "is no longer" in dkg.typed("include ~/clients/*")
    assert at(ledger).say("Hello")


def test_an_import_heeds_the_exclusion_of_a_project_with_a_remote(at, dkg, home, node, ledger, shop):
    for folder in (ledger, shop):
        at(folder).say(f"About {folder.name}")
        dkg.memory("add", f"A fact of {folder.name}")
    dkg.typed("export ~/all.jsonl")
    dkg.typed("erase --all --yes")
    dkg.configure(exclude_paths=["~/clients/*"])
    assert "2 turn(s) or fact(s) were left out" in dkg.typed("import ~/all.jsonl --erased")
    assert set(listed(dkg)) == {"About shop", "A fact of shop"}
