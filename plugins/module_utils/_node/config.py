"""The node's config. One that we wrote follows the options; any other is edited only for a team."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from .._setup import file_steps, json_splice
from .._setup.account import Account
from .._setup.engine import Diff, Step
from .._setup.json_splice import with_member
from .._setup.node import find_dkg_home
from .._setup.user_file import UserFile
from .._shared import disk
from .._shared.errors import DkgError, StalePlanError
from .._shared.node_names import DEFAULT_PORT

TESTNET = "testnet"
NETWORKS = ("mainnet-gnosis", "mainnet-base", TESTNET)

_OWNER_KEY, _OWNER = "managedBy", "dkg.fleet"
# What a config of ours follows. Never the network: the wallets and the store belong to one.
_KEYS = {"name": ("name",), "port": ("apiPort",), "auto_update": ("autoUpdate", "enabled")}
_SIZE_LIMIT = 16 * disk.MIB
_YAML_KEYS = ("name", "networkConfig", "apiHost", "apiPort")
_YAML_SCALAR = r"""^["']?{key}["']?[ \t]*:[ \t]+(["']?)([^\s"'#&*!|>].*?)\1(?:[ \t]+#.*)?\s*$"""


class Settings(NamedTuple):
    """What is asked of the config. None asks nothing."""

    name: str | None = None
    network: str | None = None
    port: int | None = None
    auto_update: bool | None = None


def managed_home(account: Account, named: str | None) -> Path:
    """A source checkout's ~/.dkg-dev is the developer's to manage, unless it is named."""
    return find_dkg_home(account, named or os.environ.get("DKG_HOME") or "~/.dkg")


def leftovers_in(dkg_home: Path) -> list[Path]:
    """Of runs that were killed."""
    return [dkg_home / name for name in disk.names_in(dkg_home) if disk.is_temporary(name)]


@dataclass(frozen=True)
class NodeConfig:
    path: Path
    values: dict[str, Any]
    exists: bool = True
    has_byte_order_mark: bool = False

    @classmethod
    def observe(cls, dkg_home: Path) -> NodeConfig | None:
        for path in (dkg_home / "config.json", dkg_home / "config.yaml"):
            content = disk.read(path, _SIZE_LIMIT)
            if content is not None:
                text = content.decode("utf-8-sig", "replace")
                if path.suffix == ".yaml":
                    return cls(path, _yaml_scalars(text))
                return cls(path, _json_object(path, text), has_byte_order_mark=content.startswith(b"\xef\xbb\xbf"))
            if path.is_symlink():
                raise DkgError(f"{path} is a link to a file that does not exist. Mend or remove it, and run again.")
        return None

    @classmethod
    def fresh(cls, dkg_home: Path, asked: Settings) -> NodeConfig:
        values = {
            "name": asked.name or _anonymous_name(dkg_home),
            "networkConfig": asked.network or NETWORKS[0],
            "apiPort": asked.port or DEFAULT_PORT,
            "nodeRole": "edge",
            "contextGraphs": [],
            "auth": {"enabled": True},
            "logging": {"kaPublishLifecycleDebug": False},
            "autoUpdate": {"enabled": asked.auto_update is not False},
            "store": {"backend": "oxigraph-server"},
            _OWNER_KEY: _OWNER,
        }
        return cls(dkg_home / "config.json", values, exists=False)

    @property
    def is_ours(self) -> bool:
        """Release 1.0.0 wrote no mark, so its configs are known only by the name that it made up."""
        if _OWNER_KEY in self.values:
            return bool(self.values[_OWNER_KEY] == _OWNER)
        return self.path.suffix == ".json" and self.name == _anonymous_name(self.path.parent)

    @property
    def auto_update(self) -> bool | None:
        section = self.values.get("autoUpdate")
        enabled = section.get("enabled") if isinstance(section, dict) else None
        return enabled if isinstance(enabled, bool) else None

    @property
    def name(self) -> str | None:
        return self._text("name")

    @property
    def network(self) -> str | None:
        """None if it cannot be told. A config from before there were mainnets names no network."""
        return self._text("networkConfig") if "networkConfig" in self.values else TESTNET

    @property
    def host(self) -> str:
        host = self._text("apiHost")
        return "127.0.0.1" if host in (None, "0.0.0.0", "::") else str(host)

    @property
    def port(self) -> int:
        return DEFAULT_PORT if self._stated_port is None else self._stated_port

    @property
    def _stated_port(self) -> int | None:
        match = re.fullmatch(r"([0-9]{1,5})(\.0+)?", str(self.values.get("apiPort")))
        return int(match[1]) if match and int(match[1]) < 65536 else None

    def _text(self, key: str) -> str | None:
        value = self.values.get(key)
        return value if isinstance(value, str) and value else None

    def url(self, port: int | None = None) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"http://{host}:{port or self.port}"

    def warnings(self, asked: Settings) -> Iterator[str]:
        """What is odd about the file, and where it differs from what was asked."""
        if self.has_byte_order_mark:
            yield f"{self.path} starts with a byte order mark, which the node may not read. Save it without one."
        if "apiPort" in self.values and self._stated_port is None:
            yield f"apiPort in {self.path} cannot be read as a port, so {DEFAULT_PORT} is assumed. Make it a number."
        for option, value in self._differences(asked).items():
            own = getattr(self, option)
            if option != "auto_update":
                yield (
                    f"The existing node keeps its own {option}, {own or 'which could not be read'}, rather than "
                    f"{value}. To change it, stop the node and edit {self.path}."
                )
            elif own is not None:
                yield f"The existing node keeps its automatic updates {'on' if own else 'off'}, by {self.path}."

    def following(self, asked: Settings) -> tuple[NodeConfig, list[Step]]:
        """The config as it is to be, and the steps to it. Refuses a file that cannot be written."""
        if not self.exists:
            return self, [*map(file_steps.create_folder, self._missing_folders()), self._write_step()]
        changes = {_KEYS[option]: value for option, value in self._differences(asked).items() if option in _KEYS}
        if not (changes and self.is_ours):
            return self, []

        def shown(content: bytes) -> dict[str, Any]:
            return {".".join(keys): getattr(self._parse(content), option) for option, keys in _KEYS.items()}

        file, names = UserFile.observe(self.path), " and ".join(map(".".join, changes))
        edit = partial(self._edited, {**changes, (_OWNER_KEY,): _OWNER})
        step = file.edit_step(f"set {names} in {self.path}", edit, shown=shown, by_hand=f"Set {names}")
        return self._parse(edit(file)), [step]

    def setting(self, values: dict[str, Any]) -> list[Step]:
        """The step that sets these keys, whoever wrote the file."""
        if not values:
            return []

        def shown(content: bytes) -> dict[str, Any]:
            return {key: self._parse(content).values.get(key) for key in values}

        file, names = UserFile.observe(self.path), " and ".join(values)
        edit = partial(self._edited, {(key,): value for key, value in values.items()})
        return [file.edit_step(f"set {names} in {self.path}", edit, shown=shown, by_hand=f"Set {names}")]

    def _edited(self, changes: dict[tuple[str, ...], Any], file: UserFile) -> bytes:
        text = json_splice.decode(file.content or b"")
        try:
            for keys, value in changes.items():
                text = with_member(text, keys, value)
        except json_splice.DocumentError as error:
            raise DkgError(f"{self.path}, {error}, and run again.") from None
        return json_splice.encode(text)

    def _parse(self, content: bytes) -> NodeConfig:
        return replace(self, values=_json_object(self.path, content.decode("utf-8-sig", "replace")))

    def _differences(self, asked: Settings) -> dict[str, Any]:
        options = asked._asdict().items()
        return {option: value for option, value in options if value not in (None, getattr(self, option))}

    def _missing_folders(self) -> list[Path]:
        nearest = disk.nearest_existing(self.path)
        if not (nearest.is_dir() and disk.is_writable(nearest)):
            raise DkgError(
                f"Cannot write {self.path}: {nearest} is not a folder that this account may write in. "
                "Make it one, or set dkg_home."
            )
        return file_steps.folders_between(nearest, [self.path])

    def _write_step(self) -> Step:
        write = partial(_write_new, self.path, disk.dump_json(self.values))
        return Step(f"write {self.path}", [write], Diff(str(self.path), {}, self.values))


def _write_new(path: Path, content: bytes) -> None:
    with disk.staged(path, content) as temporary:
        if NodeConfig.observe(path.parent):  # somebody has just run `dkg init`
            raise StalePlanError
        disk.rename(temporary, path)


def _anonymous_name(dkg_home: Path) -> str:
    """The name is announced to the whole network, so by default it tells nodes apart and says nothing else."""
    return "dkg-node-" + hashlib.sha256(os.fsencode(f"{os.uname().nodename}:{dkg_home}")).hexdigest()[:8]


def _json_object(path: Path, text: str) -> dict[str, Any]:
    remedy = "It is the node's own and was left alone. Mend it and run again."
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{path}, line {error.lineno}, column {error.colno}"
        raise DkgError(f"{place}: this is not valid JSON ({error.msg}). {remedy}") from None
    except (ValueError, RecursionError):
        raise DkgError(f"{path} is nested too deeply, or holds too long a number. {remedy}") from None
    if not isinstance(value, dict):
        raise DkgError(f"{path} does not hold a JSON object. {remedy}")
    return value


def _yaml_scalars(text: str) -> dict[str, Any]:
    """A target need not have a YAML parser. A key that is not a plain line at the top level is None, never guessed."""
    text = "\n".join(text.splitlines())
    matches = {key: re.search(_YAML_SCALAR.format(key=key), text, re.MULTILINE) for key in _YAML_KEYS}
    uncommented = re.sub(r"(?m)^[ \t]*#.*", "", text)
    return {key: match and match[2] for key, match in matches.items() if key in uncommented}
