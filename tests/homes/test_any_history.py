"""Any order of runs, kills, changes of mind, moves, copies, clones and restores, against a model of what is owed."""

import itertools
import shutil
import tempfile
from pathlib import Path
from typing import ClassVar

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from tests.hermes.support import MEM0, Profile
from tests.homes import moves
from tests.support.coding_adapters import THEIR_HOOK, Adapter
from tests.support.homes import Home, read_json, write
from tests.support.modules import run_module

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("loaders_only")]

ENV = "OPENAI_API_KEY=made-up\n"


class History(RuleBasedStateMachine):
    """What is common to the agents. Every history ends with a removal, after which the model is checked."""

    arguments: ClassVar = {"register_with_node": False}

    def __init__(self):
        super().__init__()
        self._folder, self._numbers = Path(tempfile.mkdtemp()), itertools.count(1)
        self.home, self.originals, self.saved = Home(self._folder / "home"), {}, None
        self.begin()
        self._give_node()
        self.present("first")
        self._first_backups = {path.name: path.read_bytes() for path in self.home.path.rglob("*.bak.*")}

    def run(self, state, **arguments):
        result = run_module(self.module, self.home, state=state, **self.arguments, **arguments)
        return result and result.succeeded()

    def _give_node(self):
        """Its files only. Nothing is sent to the port."""
        self.port = 9300 + next(self._numbers)
        write(self.home.dkg_home / "api.port", str(self.port))
        write(self.home.dkg_home / "auth.token", f"made-up-token-of-{self.port}")

    @rule(mode=st.sampled_from(["first", "tools-only"]))
    def present(self, mode):
        self.run("present", config={"memory_mode": self.first_mode if mode == "first" else mode})
        config = read_json(self.files.config)
        assert (config["dkg_home"], config["daemon_url"]) == (str(self.home.dkg_home), f"http://127.0.0.1:{self.port}")
        assert not any(moves.mentions_of(old, self.home) for old in self.originals)
        self.check_present(mode)
        self.saved = {path.relative_to(self.home.path): path.read_bytes() for path in self.theirs}

    @rule(state=st.sampled_from(["present", "absent", "disconnected"]), kill_at=st.integers(1, 30))
    def killed_run(self, state, kill_at):
        self.run(state, kill_at=kill_at)

    @rule()
    def disconnect(self):
        self.run("disconnected")

    @rule()
    def absent(self):
        self.run("absent")
        assert not self.files.state_dir.exists()
        self.check_absent()

    @rule(is_copy=st.booleans())
    def move(self, is_copy):
        old = self.home
        self.home = (moves.copied if is_copy else moves.renamed)(old, f"home-{next(self._numbers)}")
        self.originals[old] = old.snapshot()
        if is_copy:
            self._give_node()

    @precondition(lambda self: self.saved)
    @rule()
    def restore_from_backup(self):
        for name, content in self.saved.items():
            write(self.home.path / name, content)
        self.after_restore()

    def teardown(self):
        try:
            self.absent()
            assert {old: old.snapshot() for old in self.originals} == self.originals
            backups = {path.name: path.read_bytes() for path in self.home.path.rglob("*.bak.*")}
            assert backups.items() >= self._first_backups.items()
        finally:
            shutil.rmtree(self._folder)


class PrimeHistory(History):
    module, first_mode = "prime_adapter", "hooks"
    files = property(lambda self: self.home)
    theirs = property(lambda self: [self.home.settings])
    extensions = property(lambda self: read_json(self.home.settings)["extensions"])

    def begin(self):
        self.owed, self.ever = {"a.ts"}, {"a.ts"}
        write(self.home.settings, {"extensions": ["a.ts"]})

    @rule(folder=st.sampled_from(["/src", "/opt"]), name=st.sampled_from(["index.ts", "my-logger.ts"]))
    def add_extension(self, folder, name):
        item = f"{folder}/adapter-prime-agent/{name}"
        write(self.home.settings, {"extensions": list(dict.fromkeys([*self.extensions, item]))})
        self.owed.add(item)
        self.ever.add(item)
        self.saved = None

    def after_restore(self):
        """The developer has overwritten the file. With our record gone, what it lacks is no longer owed."""
        if not (self.home.state_dir / "displaced.json").exists():
            self.owed &= set(self.extensions)

    def check_present(self, _mode):
        assert [item for item in self.extensions if item.endswith("index.ts")] == [str(self.home.entry)]

    def check_absent(self):
        assert self.owed <= set(self.extensions) <= self.ever
        assert len(self.extensions) == len(set(self.extensions))


class HermesHistory(History):
    module, first_mode = "hermes_adapter", "primary"
    files = property(lambda self: Profile.of(self.home))
    theirs = property(lambda self: [self.files.settings, self.files.env])

    def begin(self):
        self.choice, self.clones, self.has_restored = "mem0", itertools.count(), False
        write(self.files.settings, MEM0)
        write(self.files.env, ENV, 0o600)

    @rule(provider=st.sampled_from(["mem0", "honcho", ""]))
    def choose(self, provider):
        if provider != self.files.provider:  # else the file says nothing new, as after a disconnect
            self.files.rewrite_as_hermes_does(memory={"provider": provider, "memory_char_limit": 9})
            self.choice, self.saved = provider, None

    @precondition(lambda self: self.files.provider == "dkg")
    @rule(is_set_up=st.booleans())
    def clone(self, is_set_up):
        name = f"w{next(self.clones)}"
        clone = moves.cloned(self.home, name)
        if is_set_up:
            self.run("present", profile=name)
            assert clone.variables["API_SERVER_KEY"] != self.files.variables.get("API_SERVER_KEY")
        self.run("absent", profile=name)
        self.check_absent(clone)

    def after_restore(self):
        """With no state left to show the move, a key from the old home's backup counts as this profile's."""
        self.has_restored = True

    def check_present(self, mode):
        assert self.files.provider == ("dkg" if mode == "first" else self.choice)
        keys = {Profile.of(old).variables.get("API_SERVER_KEY") for old in self.originals if old.path.exists()}
        assert self.files.variables["API_SERVER_KEY"] not in keys or self.has_restored

    def check_absent(self, profile=None):
        profile = profile or self.files
        assert profile.values == {"model": "m", "memory": {"provider": self.choice, "memory_char_limit": 9}}
        assert (profile.env.read_text(), profile.plugin.exists()) == (ENV, False)


class ClaudeHistory(History):
    name, first_mode = "claude", "hooks"
    arguments: ClassVar = {}
    module = property(lambda self: f"{self.name}_adapter")
    files = property(lambda self: Adapter(self.name, self.home))
    theirs = property(lambda self: self.files.theirs)

    def begin(self):
        self.hooks, self.servers = self.files.use().hooks, self.files.servers
        self.exact = [path.read_bytes() for path in self.theirs]

    @rule(event=st.sampled_from(["Stop", "PreToolUse"]))
    def add_hook_and_server(self, event):
        name = f"s{next(self._numbers)}"
        self.files.add_hook(event, THEIR_HOOK)
        self.files.add_server(name, command=name)
        self.hooks.setdefault(event, []).append(THEIR_HOOK)
        self.servers[name] = {"command": name}
        self.exact = self.saved = None

    def after_restore(self):
        """With our record gone, nothing says how an empty list of the developer's was spelled."""
        if not self.files.state_file.exists():
            self.exact = None

    def check_present(self, mode):
        assert (self.files.is_hooked_up, "dkg-fleet" in self.files.servers) == (mode == "first", True)

    def check_absent(self):
        hooks, owed = ({event: one for event, one in side.items() if one} for side in (self.files.hooks, self.hooks))
        assert (hooks, self.files.servers) == (owed, self.servers)
        assert self.exact in (None, [path.read_bytes() for path in self.theirs])


class CodexHistory(ClaudeHistory):
    name = "codex"


TestPrime, TestHermes = PrimeHistory.TestCase, HermesHistory.TestCase
TestClaude, TestCodex = ClaudeHistory.TestCase, CodexHistory.TestCase
TestPrime.settings = TestHermes.settings = settings(
    max_examples=10, stateful_step_count=12, derandomize=True, database=None, deadline=None, phases=[Phase.generate]
)
TestClaude.settings = TestCodex.settings = settings(TestPrime.settings, max_examples=5)
