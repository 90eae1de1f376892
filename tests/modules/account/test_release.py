"""One release for the account: every run moves all of its agents there, and modules run only code that is as sent."""

import pytest

from plugins.plugin_utils._payload import sources_in
from tests.hermes import support as hermes
from tests.release.releases import in_skill
from tests.support import modules, prime
from tests.support.coding_adapters import Adapter
from tests.support.homes import ROOT, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("node")]


@pytest.fixture
def release(monkeypatch):
    """Has the controller send another release."""

    def switch(name):
        files = {**sources_in(ROOT / "extension"), "dkg_fleet/marker.py": f"NAME = {name!r}"}
        monkeypatch.setattr(modules.Sent, "payload", modules.payload_of(files))

    return switch


def test_one_agents_run_moves_the_others_and_the_release_before_stays(home, account, release):
    claude, profile, made = Adapter("claude", home), hermes.Profile.of(home), []
    prime.run(home, config={"store_turns": False}).succeeded()
    hermes.run(home).succeeded()
    theirs = [home.config, home.settings, profile.config, profile.settings, profile.env]
    before = [path.read_bytes() for path in theirs]
    for name in ("second", "third"):
        made.append(home.release)
        release(name)
        claude.converge()
        assert set(account.releases.iterdir()) == {made[-1], home.release}
        assert in_skill(home, "import dkg, dkg_fleet.marker as it; print(f'\"{it.NAME}\"')") == name
    assert [path.read_bytes() for path in theirs] == before
    assert (prime.health(home).failing, prime.health(home)["flags"]) == ({}, [])
    assert [path.relative_to(home.path) for path in home.path.rglob("releases")] == [
        account.releases.relative_to(home.path)
    ]


def test_an_agent_that_cannot_be_moved_is_named_and_holds_up_no_other(home, release):
    prime.run(home).succeeded()
    write(home.state_file, {"formatVersion": 2})
    release("second")
    result = Adapter("claude", home).run().succeeded()
    assert f"The agent in {home.agent_dir} stays on its earlier release" in result.warnings


def test_a_module_runs_the_installed_release_only_while_it_is_as_sent(home, tmp_path):
    prime.run(home).succeeded()
    assert prime.health(home, starts_runtime=True).failing == {}
    for name in ("dkg_fleet/module_api.py", "json.py"):
        write(home.release / name, f"open({str(tmp_path / 'ran')!r}, 'w')")
        result = modules.run_module(
            "dkg_memory_archive", home, state="exported", path=f"~/{name[0]}", starts_runtime=True
        )
        assert (result.succeeded()["changed"], (tmp_path / "ran").exists()) == (True, False)
        prime.converge(home)
        assert not (home.release / "json.py").exists()
