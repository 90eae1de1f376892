"""A Hermes profile in a scratch home, and the two modules as the tests call them."""

import functools
import shutil
from dataclasses import dataclass
from pathlib import Path

import yaml
from dotenv import dotenv_values
from jsonschema import validate

from tests.support import modules
from tests.support.homes import FIXTURES, ROOT, read_json, write

UPSTREAM = FIXTURES / "upstream-hermes"
MEM0 = "# mine\nmodel: m\nmemory:\n  provider: 'mem0'  # paid for\n  memory_char_limit: 9\n"

run = functools.partial(modules.run_module, "hermes_adapter")
converge = functools.partial(modules.converge, "hermes_adapter")
refusal = functools.partial(modules.refusal, "hermes_adapter")


@dataclass(frozen=True)
class Profile:
    path: Path

    @classmethod
    def of(cls, home, name=None):
        return cls(home.path / ".hermes" / "profiles" / name if name else home.path / ".hermes")

    settings = property(lambda self: self.path / "config.yaml")
    env = property(lambda self: self.path / ".env")
    config = property(lambda self: self.path / "dkg.json")
    plugin = property(lambda self: self.path / "plugins" / "dkg")
    skill = property(lambda self: self.path / "skills" / "dkg-node" / "SKILL.md")
    unsent = property(lambda self: self.path / "dkg-unsent")
    state_dir = property(lambda self: self.path / ".dkg-adapter-hermes")
    state_file = property(lambda self: self.state_dir / "setup-state.json")
    undo = property(lambda self: self.state_dir / "undo.json")
    state = property(lambda self: read_json(self.state_file))
    values = property(lambda self: yaml.safe_load(self.settings.read_bytes()) or {})
    provider = property(lambda self: (self.values.get("memory") or {}).get("provider"))
    variables = property(lambda self: dotenv_values(self.env))
    backups = property(lambda self: sorted(self.path.glob("config.yaml.bak.*")))

    def rewrite_as_hermes_does(self, **changes):
        self.settings.write_text(yaml.safe_dump({**self.values, **changes}))


def health(home, **arguments):
    """The result, with `failing`: the checks that failed, by name."""
    config = Profile.of(home, arguments.get("profile")).config
    assert not (config.exists() and ":8642" in config.read_text()), "Give a gateway_url: 8642 is not this test's port"
    result = modules.run_module("hermes_health", home, **arguments)
    result.failing = {check["name"]: check for check in result.get("checks", ()) if not check["ok"]}
    assert all(check["fix"] for check in result.failing.values())
    return result


def without_backups(snapshot):
    return {path: entry for path, entry in snapshot.items() if ".yaml.bak." not in path}


def round_trip(home, profile, **arguments):
    """Install and remove, leaving nothing but the backup. Returns config.yaml and .env as they were in between."""
    before = home.snapshot()
    converge(home, **arguments)
    installed = profile.settings.read_bytes(), profile.env.read_bytes()
    assert_valid(profile.state_file, "hermes-state")
    assert_valid(profile.undo, "undo")
    converge(home, state="absent", **arguments)
    assert without_backups(home.snapshot()) == before
    return installed


def assert_valid(path, schema):
    validate(read_json(path), read_json(ROOT / "schemas" / f"{schema}.schema.json"))


def set_up_by_upstream(home, name):
    profile = Profile.of(home, "research" if name == "named-profile" else None)
    shutil.copytree(UPSTREAM / name, profile.path, dirs_exist_ok=True)
    (profile.path / "dot-env").rename(profile.env).chmod(0o600)
    for module in ("__init__.py", "client.py"):
        write(profile.plugin / module, '"""A stand-in for the MemoryProvider."""\n')
    for path in (profile.config, profile.state_file):
        write(path, path.read_text().replace("/home/dev", str(home.path)))
    return profile
