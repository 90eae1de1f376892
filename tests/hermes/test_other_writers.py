"""Hermes takes no lock on its files, and a second playbook may run at any time."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from plugins.action.hermes_adapter import ActionModule
from plugins.module_utils._agents.hermes.adapter import Adapter
from plugins.module_utils._agents.hermes.layout import Layout
from plugins.module_utils._engine.account import Account
from plugins.module_utils._engine.packing import unpack
from tests.hermes.support import MEM0, run, without_backups
from tests.support.homes import write

OWN_KEY = "the-developers-own-key-0123"


def converge_with_a_save_after_the_first_look(home, profile, save):
    class Interrupted(Adapter):
        saves = (save,)

        def plan(self, observed):
            plan = super().plan(observed)
            for once in self.saves:
                once()
            self.saves = ()
            return plan

    payload = unpack(ActionModule.prepare({})["_payload"])
    layout = Layout(Account("dev", home.path), profile.path)
    Interrupted(layout, "present", {"publish_tool": "direct"}, payload, False).converge(check_mode=False)


@pytest.mark.parametrize("provider", ["'mem0'", "third"])
def test_what_hermes_saves_during_a_run_is_kept(home, profile, monkeypatch, provider):
    monkeypatch.setattr("os.environ", home.environ())
    write(profile.settings, "model: m\n" if provider == "third" else MEM0)
    saved = MEM0.replace("'mem0'", provider) + "later: 1\n"

    def save():
        write(profile.settings, saved)
        write(profile.env, f"API_SERVER_KEY={OWN_KEY}\n")

    converge_with_a_save_after_the_first_look(home, profile, save)
    assert (profile.provider, profile.values["later"], profile.variables["API_SERVER_KEY"]) == ("dkg", 1, OWN_KEY)
    run(home, state="absent").succeeded()
    assert (profile.settings.read_text(), profile.env.read_text()) == (saved, f"API_SERVER_KEY={OWN_KEY}\n")


def test_runs_at_once_make_one_installation(home, profile, node):
    write(profile.settings, MEM0)
    before = home.snapshot()
    run(home, check=True)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: run(home).succeeded(), range(4)))
    assert (sum(result["changed"] for result in results), len(profile.backups)) == (1, 1)
    run(home, state="absent").succeeded()
    assert without_backups(home.snapshot()) == before
