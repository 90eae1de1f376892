import os

import pytest
from dkg_fleet.shared.errors import DkgError, GuardError
from dkg_fleet.tools.table import TOOLS

from tests.support.homes import write
from tests.support.tools import TRIPLE

PUBLISH, ADMIN = "allow_direct_publish", "allow_context_graph_admin_tools"
GUARDED = [
    (PUBLISH, "knowledge_asset_publish", {"name": "services"}),
    (PUBLISH, "knowledge_asset_publish", {"name": "services", "register_if_needed": True}),
    (ADMIN, "context_graph_invite", {"peer_id": "a-peer"}),
    (ADMIN, "participant_add", {"agent_address": "0xFriend"}),
    (ADMIN, "participant_remove", {"agent_address": "0xFriend"}),
    (ADMIN, "join_request_approve", {"agent_address": "0xFriend"}),
    (ADMIN, "join_request_reject", {"agent_address": "0xFriend"}),
]


@pytest.mark.parametrize("value", [None, False, "true", 1])
@pytest.mark.parametrize(("guard", "tool", "arguments"), GUARDED)
def test_only_true_in_the_file_opens_a_guard(dkg, node, monkeypatch, value, guard, tool, arguments):
    dkg.configure(**{} if value is None else {guard: value})
    monkeypatch.setenv(f"DKG_{guard.upper()}", "true")
    with pytest.raises(GuardError, match=f"prime_adapter_{guard}: true"):
        getattr(dkg, tool)("team", **arguments)
    assert node.requests == []


@pytest.mark.parametrize("value", ["0", "false", "off", "ture"])
@pytest.mark.parametrize(("guard", "tool", "arguments"), GUARDED[1:3])
def test_the_environment_closes_a_guard(dkg, node, monkeypatch, value, guard, tool, arguments):
    dkg.configure(**{guard: True})
    monkeypatch.setenv(f"DKG_{guard.upper()}", value)
    with pytest.raises(GuardError, match=f"DKG_{guard.upper()}"):
        getattr(dkg, tool)("team", **arguments)
    assert node.requests == []


def test_members_cannot_be_added_by_creating_a_graph(dkg, node):
    with pytest.raises(GuardError, match=ADMIN):
        dkg.context_graph_create("Team", allowed_agents=["0xFriend"])
    assert node.requests == []


def test_no_other_tool_publishes(dkg, node, team):
    dkg.configure(allow_sharing=True)
    assert [name for name, tool in TOOLS.items() if "publish" in tool.route] == ["dkg_knowledge_asset_publish"]
    for flag in ("also_publish_vm", "alsoPublishVm"):
        with pytest.raises(DkgError, match="no argument"):
            dkg.knowledge_asset_create(team, "services", [TRIPLE], True, **{flag: True})
    dkg.knowledge_asset_create(team, "services", [TRIPLE], also_share_swm=True)
    for name in ("services/vm/publish?", "services/vm/publish#", "x/../services/vm/publish?"):
        with pytest.raises(DkgError, match="Invalid"):
            dkg.knowledge_asset_finalize(team, name)
    assert node.published == []


@pytest.mark.parametrize("tool", ["finalize", "share", "discard", "create"])
@pytest.mark.parametrize("asset", [("agent-context", "memory"), ("did:dkg:context-graph:agent-context", "chat-turns")])
def test_memory_cannot_be_sealed_shared_or_discarded(dkg, node, tool, asset):
    dkg.configure(allow_sharing=True)
    with pytest.raises(GuardError, match="dkg_memory"):
        getattr(dkg, f"knowledge_asset_{tool}")(*asset)
    assert node.requests == []


@pytest.fixture
def notes(dkg, home):
    dkg.configure(import_roots=[str(home.path / "notes")])
    return write(home.path / "notes" / "plan.md", "# Plan").parent


@pytest.fixture
def refusal(dkg, node):
    def refusal(path, kind=GuardError):
        with pytest.raises(kind) as refused:
            dkg.knowledge_asset_import_file("team", "plan", str(path))
        assert node.requests == []
        return str(refused.value)

    return refusal


def test_only_what_really_lies_under_a_root_is_imported(home, notes, refusal):
    outside = write(home.path / "notes-old" / "plan.md", "# Plan")
    (notes / "link.md").symlink_to(outside)
    (notes / "folder").symlink_to(outside.parent)
    for path in (outside, notes / ".." / "notes-old" / "plan.md", notes / "link.md", notes / "folder" / "plan.md"):
        assert "prime_adapter_import_roots" in refusal(path)


@pytest.mark.parametrize("roots", [[], "/", [""], ["."]])
def test_no_root_is_implied(dkg, notes, refusal, monkeypatch, roots):
    dkg.configure(import_roots=roots)
    monkeypatch.chdir(notes)
    monkeypatch.setenv("DKG_IMPORT_ROOTS", str(notes))
    assert "prime_adapter_import_roots" in refusal(notes / "plan.md")


@pytest.mark.parametrize("variable", ["DKG_IMPORT_ROOTS", "DKG_HERMES_IMPORT_ROOTS", "HERMES_DKG_IMPORT_ROOTS"])
def test_the_environment_narrows_the_roots(notes, refusal, monkeypatch, variable):
    monkeypatch.setenv(variable, str(notes / "public"))
    assert variable in refusal(notes / "plan.md")


@pytest.fixture
def ignores_case(home, monkeypatch):
    """As a Mac's file system does. Elsewhere, a name in the home is looked up in lower case."""
    if not home.path.with_name(home.path.name.upper()).exists():
        stat, length = os.stat, len(str(home.path))
        folded = lambda path: str(path)[:length] + str(path)[length:].lower()  # noqa: E731
        monkeypatch.setattr(os, "stat", lambda path, **options: stat(folded(path), **options))


def test_a_root_is_compared_as_the_file_system_does(dkg, home, notes, team, ignores_case):
    dkg.configure(import_roots=[str(home.path / "NOTES")])
    assert dkg.knowledge_asset_import_file(team, "plan", str(notes / "plan.md"))["fileHash"]


def test_our_own_files_are_refused_in_any_case(dkg, home, refusal, ignores_case):
    dkg.configure(import_roots=[str(home.path)])
    assert "secret" in refusal(home.config.with_name("DKG.JSON"))


def test_a_root_may_be_a_link(dkg, home, notes, team):
    (home.path / "link").symlink_to(notes)
    dkg.configure(import_roots=[str(home.path / "link")])
    assert dkg.knowledge_asset_import_file(team, "plan", str(notes / "plan.md"))["fileHash"]


@pytest.mark.parametrize(
    "name",
    [".env", ".env.local", ".netrc", "auth.token", "id_rsa", "My-Secrets.md", "wallets.json", "a.pem", ".ssh/config"],
)
def test_a_secret_is_refused_under_a_root_and_behind_a_link(notes, refusal, name):
    (notes / "harmless.md").symlink_to(write(notes / name, "made up"))
    assert "secret" in refusal(notes / name)
    assert "secret" in refusal(notes / "harmless.md")


def test_our_own_files_and_copies_of_the_token_are_refused(dkg, home, node, notes, refusal):
    dkg.configure(import_roots=[str(home.path)])
    for path in (home.config, home.dkg_home / "api.port", write(notes / "copy.md", f"token: {node.token}")):
        assert "secret" in refusal(path)


def test_a_copy_of_any_of_the_nodes_tokens_is_refused(home, node, notes, refusal):
    write(home.dkg_home / "auth.token", f"# two\r\n{node.token}\r\n a-second-made-up-token \r\n")
    assert "secret" in refusal(write(notes / "copy.md", "token: a-second-made-up-token"))


def test_what_is_no_file_or_too_large_is_refused(notes, refusal):
    with (notes / "large.md").open("wb") as file:
        file.truncate(25 * 2**20 + 1)
    assert "25 MiB" in refusal(notes / "large.md", DkgError)
    assert "not a file" in refusal(notes / "missing.md", DkgError)
    assert "not a file" in refusal(notes, DkgError)
    assert "not a path" in refusal(f"{notes}/a\0.md", DkgError)


LEAVING = [
    ("allow_sharing", "context_graph_create", {"name": "Team", "public": True}),
    ("allow_sharing", "knowledge_asset_create", {"context_graph_id": "team", "name": "a", "also_share_swm": True}),
    ("allow_sharing", "knowledge_asset_share", {"context_graph_id": "team", "name": "a"}),
    ("allow_messaging", "send_message", {"peer_id": "a-peer", "text": "Hello"}),
    ("allow_messaging", "invoke_skill", {"peer_id": "a-peer", "skill_uri": "urn:a:b", "input": "Hello"}),
]


@pytest.mark.parametrize(("guard", "tool", "arguments"), LEAVING)
def test_what_leaves_the_machine_is_closed_until_it_is_opened(dkg, node, monkeypatch, guard, tool, arguments):
    node.inject("/api/*", 200, {"ok": True})
    monkeypatch.setenv(f"DKG_{guard.upper()}", "on")
    with pytest.raises(GuardError, match=f"prime_adapter_{guard}: true"):
        getattr(dkg, tool)(**arguments)
    assert node.requests == []
    assert getattr(dkg.configure(**{guard: True}), tool)(**arguments)["ok"]
    node.requests.clear()
    for closed in (False, "false", [], ["team-2"]):
        with pytest.raises(GuardError, match=f"prime_adapter_{guard}"):
            getattr(dkg.configure(**{guard: closed}), tool)(**arguments)
    assert node.requests == []


@pytest.mark.parametrize(("guard", "tool", "arguments"), LEAVING[:3])
def test_sharing_can_be_open_for_some_graphs(dkg, node, guard, tool, arguments):
    node.inject("/api/*", 200, {"ok": True})
    assert getattr(dkg.configure(allow_sharing=["team"]), tool)(**arguments)["ok"]


def test_sharing_is_open_for_the_teams_unless_it_is_set(dkg, node):
    node.inject("/api/*", 200, {"ok": True, "contextGraphs": []})
    assert dkg.configure(team_graphs=["team"]).knowledge_asset_share("team", "a")["ok"]
    with pytest.raises(GuardError, match="not allowed in other"):
        dkg.knowledge_asset_share("other", "a")
    with pytest.raises(DkgError, match="cannot be public"):
        dkg.context_graph_create("Team", public=True)
    for closed in (False, "junk"):
        with pytest.raises(GuardError, match="not allowed here"):
            dkg.configure(allow_sharing=closed).knowledge_asset_share("team", "a")
