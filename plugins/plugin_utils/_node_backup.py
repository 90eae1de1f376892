"""The controller's half of dkg_node_backup: the folder of backups, and the private key that opens them."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ..module_utils._node import backup
from ..module_utils._node.identity import FORMAT_VERSION, Identity
from ..module_utils._shared import clock, disk
from ..module_utils._shared.errors import DkgError
from ..module_utils._shared.text import as_text

Result = dict[str, Any]

_CONTROLLER_OPTIONS = ("dest", "src", "private_key", "passphrase", "recipients")
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----\s[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----")
_ADDRESS = re.compile("0x[0-9A-Fa-f]{40}")


@dataclass(frozen=True)
class Task:
    arguments: Mapping[str, Any]
    run_module: Callable[[dict[str, Any]], Result]
    open_key: Callable[[str], str]  # gives the path at which the key's file can be read
    check_mode: bool

    def run(self) -> Result:
        try:
            return self._restore() if self.arguments.get("state") == "restored" else self._save()
        except OSError as error:
            raise DkgError(f"Cannot use {error.filename} on the controller: {error.strerror}.") from None

    def _save(self) -> Result:
        folder, recipients = self._path("dest"), _certificates(self.arguments.get("recipients"))
        stored = {backup["fingerprint"]: path for path, backup in _documents_in(folder).items() if _is_intact(backup)}
        result = self._on_host({"stored": list(stored)}, recipients=recipients)
        offered = result.pop("_backup", {})
        if "message" not in offered:
            path = stored.get(offered.get("fingerprint"))
            return {**result, "file": path and str(path)}
        file = None
        if not self.check_mode:
            file = str(_store(folder, offered, result["agent_address"]))
            result = self._on_host({"stored": [offered["fingerprint"]]}, recipients=recipients)
            result.pop("_backup", None)
        steps = [f"store the encrypted keys in {folder} on the controller", *result.get("steps", ())]
        diff = [{"prepared": "".join(f"{step}\n" for step in steps)}]
        return {**result, "changed": True, "file": file, "steps": steps, "diff": diff}

    def _restore(self) -> Result:
        source, key = self._path("src"), self._path("private_key")
        if not key.is_file():
            raise DkgError("private_key names no file on the controller. Give the key's path, not its text.")
        readable_key, passphrase = Path(self.open_key(str(key))), str(self.arguments.get("passphrase") or "")

        def decrypt(message: str, advice: str) -> bytes:
            return backup.decrypt(message, readable_key, advice, passphrase)

        documents = _documents_in(source) or {source: disk.read_object(source)}
        backups = [_Backup.open(path, document, decrypt) for path, document in documents.items()]
        path, identity, warnings = _choose(source, backups)
        exchange = {"outline": identity.outline, "warnings": warnings}
        result = self._on_host(exchange)
        if certificate := result.pop("_certificate", None):
            message = backup.encrypt(identity.pack(), [certificate])
            earlier, result = result["steps"], self._on_host({**exchange, "message": message})
            result["steps"] = [*earlier, *result.get("steps", ())]
        return {**result, "file": str(path)}

    def _on_host(self, exchange: Mapping[str, Any], **options: Any) -> Result:
        shared = {name: value for name, value in self.arguments.items() if name not in _CONTROLLER_OPTIONS}
        return self.run_module({**shared, **options, "_exchange": exchange})

    def _path(self, option: str) -> Path:
        value = self.arguments.get(option)
        if not (value and isinstance(value, str)) or "\n" in value or "PRIVATE KEY" in value:
            raise DkgError(f"This state needs {option}, as a path on the controller.")
        return Path(value).expanduser().absolute()


def _certificates(recipients: object) -> list[str]:
    """In one spelling, so that another line end is no other recipient. Nothing else of the text goes to the host."""
    texts = [str(text) for text in (recipients if isinstance(recipients, list) else [recipients])]
    if any("PRIVATE KEY" in text for text in texts):
        raise DkgError("recipients holds a private key, which must stay on the controller. Give the certificate alone.")
    found = list(map(_CERTIFICATE.findall, texts))
    if not (found and all(found)):
        raise DkgError("recipients must list PEM certificates, as text: read each file with the lookup `file`.")
    return sorted({re.sub(r"\s*[\r\n]\s*", "\n", one) for certificates in found for one in certificates})


def _documents_in(folder: Path) -> dict[Path, Result]:
    """Oldest first. One that is not JSON is empty."""
    return {folder / name: disk.read_object(folder / name) for name in disk.names_in(folder) if name.endswith(".json")}


def _checksum(document: Result) -> str:
    content = {key: value for key, value in document.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _is_intact(document: Result) -> bool:
    """Saving has no private key, so only the checksum can tell. Without a matching one, the keys are saved again."""
    return document.get("checksum") == _checksum(document)


class _Backup(NamedTuple):
    path: Path
    address: str | None
    contents: Identity | DkgError

    @classmethod
    def open(cls, path: Path, document: Result, decrypt: Callable[[str, str], bytes]) -> _Backup:
        """The digest inside decides, since it covers the keys themselves and every release has written it."""
        address = as_text(document.get("agentAddress")) or None
        try:
            identity = _unpack(path, document, decrypt)
        except DkgError as error:
            return cls(path, address, error)
        return cls(path, identity.agent_address, identity)


def _unpack(path: Path, document: Result, decrypt: Callable[[str, str], bytes]) -> Identity:
    if not as_text(document.get("message")):
        raise DkgError(f"There is no backup at {path} on the controller, or it is damaged. Correct src.")
    if document.get("formatVersion") != FORMAT_VERSION:
        raise DkgError(f"{path} is damaged, or from a newer dkg.fleet. Upgrade the collection.")
    advice = f"Unless {path} is damaged, check that private_key is of one of the recipients, and its passphrase."
    identity = Identity.unpack(decrypt(document["message"], advice))
    if identity is None:
        raise DkgError(f"The backup does not open. {advice}")
    if identity.flaw:
        raise DkgError(f"{path} is not whole: {identity.flaw}. `openssl cms -decrypt` gives its other files.")
    return identity


def _choose(source: Path, backups: list[_Backup]) -> tuple[Path, Identity, list[str]]:
    """The newest whole backup, and a warning for each newer one."""
    # A laptop that was set up anew has new keys, and its newest backup is then the one that nobody wants.
    newest = {backup.address: backup.path for backup in backups if backup.address}
    if len(newest) > 1:
        raise DkgError(f"{source} holds {len(newest)} identities. Name one: {', '.join(map(str, newest.values()))}.")
    reasons: list[str] = []
    for path, _address, contents in reversed(backups):
        if isinstance(contents, Identity):
            return path, contents, [f"A newer backup was passed over for {path}. {reason}" for reason in reasons]
        reasons.append(str(contents))
    raise DkgError(reasons[0] + (" No older backup there can be restored either." if reasons[1:] else ""))


def _store(folder: Path, offered: Mapping[str, str], address: object) -> Path:
    address = address if _ADDRESS.fullmatch(str(address)) else None  # a host's word, which goes into a file's name
    now = clock.now()
    path = folder / f"{now:%Y%m%dT%H%M%S.%fZ}-{address or 'unknown'}.json"
    document = {"formatVersion": FORMAT_VERSION, "savedAt": clock.iso_stamp(now), "agentAddress": address}
    document.update(fingerprint=offered["fingerprint"], message=offered["message"])
    folder.mkdir(disk.PRIVATE_FOLDER, parents=True, exist_ok=True)
    disk.write(path, disk.dump_json({**document, "checksum": _checksum(document)}))
    return path
