"""Hermes takes no lock on its files, and a second playbook may run at any time."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from plugins.module_utils._setup import engine
from tests.hermes.support import MEM0, run, without_backups
from tests.support.homes import write
from tests.support.modules import run_here

pytestmark = pytest.mark.usefixtures("loaders_only")

OWN_KEY = "the-developers-own-key-0123"


def converge_with_a_save_after_the_first_look(home, monkeypatch, save):
    look, saves = engine.look, [save]

    def interrupted(observe, make_plan):
        plan = look(observe, make_plan)
        while saves:
            saves.pop()()
        return plan

    monkeypatch.setattr(engine, "look", interrupted)
    assert run_here("hermes_adapter", home).failure is None


@pytest.mark.parametrize("provider", ["'mem0'", "third"])
def test_what_hermes_saves_during_a_run_is_kept(home, profile, monkeypatch, provider):
    write(profile.settings, "model: m\n" if provider == "third" else MEM0)
    saved = MEM0.replace("'mem0'", provider) + "later: 1\n"

    def save():
        write(profile.settings, saved)
        write(profile.env, f"API_SERVER_KEY={OWN_KEY}\n")

    converge_with_a_save_after_the_first_look(home, monkeypatch, save)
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
