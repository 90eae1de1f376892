"""A scratch home directory, with the paths that the adapter uses in it."""

import json
import os
import stat
import sys
from dataclasses import dataclass
from pathlib import Path

from plugins.module_utils._shared.disk import fingerprint

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
NO_DESKTOP = ROOT / "tests" / "doubles" / "no_desktop"
TOKEN = "made-up-token-0123456789abcdef"


class Snapshot(dict):
    """Every path below a home, with its mode and its bytes or link target."""

    def differences(self, other):
        for path in sorted({*self, *other}):
            if self.get(path) != other.get(path):
                yield f"{path}: {self.get(path)!r:.200} != {other.get(path)!r:.200}"


@dataclass(frozen=True)
class Home:
    path: Path

    @property
    def agent_dir(self):
        return self.path / ".prime" / "agent"

    @property
    def settings(self):
        return self.agent_dir / "settings.json"

    @property
    def state_dir(self):
        return self.agent_dir / ".dkg-adapter-prime-agent"

    @property
    def state_file(self):
        return self.state_dir / "setup-state.json"

    @property
    def config(self):
        return self.state_dir / "dkg.json"

    @property
    def sessions(self):
        return self.state_dir / "sessions"

    @property
    def entry(self):
        return self.state_dir / "adapter-prime-agent" / "index.ts"

    @property
    def undo(self):
        return self.state_dir / "undo.json"

    @property
    def data(self):
        fallback = self.path / ".dkg-fleet"
        return fallback if fallback.is_dir() else self.path / ".local/share/dkg-fleet"

    @property
    def store(self):
        return self.data / "store" / "memory.sqlite"

    @property
    def release(self):
        return self.data / "releases" / (self.data / "current").read_text().strip()

    def make_older_release(self):
        """Turn the installation into one that an earlier collection made."""
        digest, older = self.release.name, self.release.rename(self.release.with_name("0123456789abcdef"))
        switch, older_switch = (fingerprint(f"{name}\n".encode()) for name in (digest, older.name))
        for path in (
            self.data / "current",
            self.data / "installed.json",
            *self.path.rglob(".dkg-adapter-*/installed.json"),
        ):
            write(path, path.read_text().replace(digest, older.name).replace(switch, older_switch))
        return older

    @property
    def dkg_home(self):
        return self.path / ".dkg"

    def environ(self, **extra):
        """An environment built from nothing, so that no variable of the developer's leads out of this home."""
        path = os.pathsep.join([str(NO_DESKTOP), str(Path(sys.executable).parent), os.defpath])
        return {"HOME": str(self.path), "PATH": path, "LC_ALL": "C.UTF-8", "TZ": "UTC", **extra}

    def snapshot(self):
        paths = (f"{folder}/{name}" for folder, folders, files in os.walk(self.path) for name in (*folders, *files))
        return Snapshot({path.removeprefix(f"{self.path}/"): _describe(path) for path in paths})


def _describe(path):
    mode = os.lstat(path).st_mode
    if stat.S_ISLNK(mode):
        return "link", os.readlink(path)
    return stat.S_IMODE(mode), Path(path).read_bytes() if stat.S_ISREG(mode) else None


def write(path, content, mode=None):
    """Write text, bytes or a JSON value, making the folders on the way."""
    if not isinstance(content, str | bytes):
        content = json.dumps(content, indent=2) + "\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    if mode is not None:
        path.chmod(mode)
    return path


def read_json(path):
    return json.loads(path.read_bytes())


def without_store(home):
    """The snapshot, less the store that a removal leaves and the folders that hold nothing else."""
    store, found = os.path.relpath(home.store.parent, home.path), home.snapshot()
    rest = {path for path in found if not (path.startswith(store) or store.startswith(f"{path}/"))}
    return Snapshot({path: found[path] for path in found if any(f"{one}/".startswith(f"{path}/") for one in rest)})
