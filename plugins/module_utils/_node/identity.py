"""The files that make a node who it is, and the host's record that they have a backup."""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._shared import disk
from . import wallets

FORMAT_VERSION = 1
RECORD_NAME = "dkg-fleet-backup.json"

PEER_KEY, WALLETS_KEY, STORE_KEY = "agent-key.bin", "wallets.key", "private-store.key"
# In the order of a restore: the key that opens wallets.json comes before it.
IRREPLACEABLE = (PEER_KEY, WALLETS_KEY, wallets.FILE_NAME, STORE_KEY)
FILE_NAMES = (*IRREPLACEABLE, "agent-keystore.json", "auth.token")
_KEY_BYTES = 32


@dataclass(frozen=True)
class Identity:
    """An empty file, as a full disk or a power cut leaves one, counts as missing."""

    files: Mapping[str, bytes] = field(repr=False)

    @classmethod
    def observe(cls, dkg_home: Path) -> Identity:
        return cls._of({name: disk.read(dkg_home / name) for name in FILE_NAMES})

    @classmethod
    def _of(cls, contents: Mapping[str, bytes | None]) -> Identity:
        return cls({name: content for name, content in contents.items() if content})

    @classmethod
    def unpack(cls, packed: bytes) -> Identity | None:
        """None for anything that `pack` did not make. The cipher alone does not notice damage."""
        document = disk.load_object(packed) or {}
        try:
            files = {
                name: base64.b64decode(document["files"][name]) for name in FILE_NAMES if name in document["files"]
            }
        except (KeyError, TypeError, ValueError):
            return None
        return cls._of(files) if cls(files).digest() == document.get("digest") else None

    def pack(self) -> bytes:
        files = {name: base64.b64encode(content).decode() for name, content in self.files.items()}
        return disk.dump_json({"files": files, "digest": self.digest()})

    @property
    def has_keys(self) -> bool:
        return any(name in self.files for name in IRREPLACEABLE)

    @property
    def flaw(self) -> str | None:
        """Why these files would not bring the node back."""
        files = self.files
        for name in (PEER_KEY, wallets.FILE_NAME):
            if name not in files:
                return f"{name} is missing or empty"
        for name in (PEER_KEY, STORE_KEY):
            if name in files and len(files[name]) < _KEY_BYTES:
                return f"{name} is cut short"
        if not wallets.is_whole(files[wallets.FILE_NAME]):
            return f"{wallets.FILE_NAME} is damaged"
        if wallets.is_encrypted(files[wallets.FILE_NAME]) and WALLETS_KEY not in files:
            return f"{WALLETS_KEY}, which opens {wallets.FILE_NAME}, is missing or empty"
        return None

    @property
    def agent_address(self) -> str | None:
        return wallets.agent_address_in(self.files.get(wallets.FILE_NAME))

    def digest(self, names: Iterable[str] = FILE_NAMES) -> str:
        each = {name: hashlib.sha256(self.files[name]).hexdigest() for name in names if name in self.files}
        return hashlib.sha256(json.dumps(each).encode()).hexdigest()

    @property
    def outline(self) -> dict[str, Any]:
        """Enough to tell two identities apart, and nothing secret. A token may be guessable, so it has no digest."""
        return {
            "names": list(self.files),
            "digests": {name: self.digest([name]) for name in IRREPLACEABLE if name in self.files},
            "addresses": sorted(map(str.lower, wallets.addresses_in(self.files.get(wallets.FILE_NAME)))),
            "agent_address": self.agent_address,
        }

    @property
    def record(self) -> dict[str, Any]:
        """A new token leaves a backup good."""
        return {"formatVersion": FORMAT_VERSION, "keysDigest": self.digest(IRREPLACEABLE)}

    def is_backed_up(self, dkg_home: Path) -> bool:
        return not self.flaw and disk.read_object(dkg_home / RECORD_NAME) == self.record
