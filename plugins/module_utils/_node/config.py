"""The node's own config: written where there is none, and otherwise only read."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from .._engine import file_steps
from .._engine.steps import Diff, Step
from .._runtime import disk
from .._runtime.errors import DkgError, StalePlanError

TESTNET = "testnet"
NETWORKS = ("mainnet-gnosis", "mainnet-base", TESTNET)
DEFAULT_PORT = 9200

_SIZE_LIMIT = 16 * disk.MIB
_YAML_KEYS = ("name", "networkConfig", "apiHost", "apiPort")
_YAML_SCALAR = r"""^["']?{key}["']?[ \t]*:[ \t]+(["']?)([^\s"'#&*!|>].*?)\1(?:[ \t]+#.*)?\s*$"""


@dataclass(frozen=True)
class Config:
    path: Path
    values: dict[str, Any]
    exists: bool = True
    has_byte_order_mark: bool = False

    @classmethod
    def observe(cls, dkg_home: Path) -> Config | None:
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
    def fresh(cls, dkg_home: Path, *, name: str | None, network: str | None, port: int | None, pinned: bool) -> Config:
        values = {
            "name": name or _anonymous_name(dkg_home),
            "networkConfig": network or NETWORKS[0],
            "apiPort": port or DEFAULT_PORT,
            "nodeRole": "edge",
            "contextGraphs": [],
            "auth": {"enabled": True},
            "logging": {"kaPublishLifecycleDebug": False},
            "autoUpdate": {"enabled": not pinned},
            "store": {"backend": "oxigraph-server"},
        }
        return cls(dkg_home / "config.json", values, exists=False)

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

    def warnings(self, **asked: str | int | None) -> Iterator[str]:
        """What is odd about the file, and where it differs from the `name`, `network` and `port` asked for."""
        if self.has_byte_order_mark:
            yield f"{self.path} starts with a byte order mark, which the node may not read. Save it without one."
        if "apiPort" in self.values and self._stated_port is None:
            yield f"apiPort in {self.path} cannot be read as a port, so {DEFAULT_PORT} is assumed. Make it a number."
        for option, value in asked.items():
            if value is not None and value != (own := getattr(self, option)):
                yield (
                    f"The existing node keeps its own {option}, {own or 'which could not be read'}, rather than "
                    f"{value}. To change it, stop the node and edit {self.path}."
                )

    def missing_folders(self) -> list[Path]:
        """On the way to a new config. Refuses a place where it cannot be written."""
        nearest = disk.nearest_existing(self.path)
        if not (nearest.is_dir() and disk.is_writable(nearest)):
            raise DkgError(
                f"Cannot write {self.path}: {nearest} is not a folder that this account may write in. "
                "Make it one, or set dkg_home."
            )
        return file_steps.folders_between(nearest, [self.path])

    def write_step(self) -> Step:
        write = partial(_write_new, self.path, disk.dump_json(self.values))
        return Step(f"write {self.path}", [write], Diff(str(self.path), {}, self.values))


def _write_new(path: Path, content: bytes) -> None:
    with disk.staged(path, content) as temporary:
        if Config.observe(path.parent):  # somebody has just run `dkg init`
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
