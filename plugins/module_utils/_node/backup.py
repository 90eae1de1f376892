"""The host's half of dkg_node_backup. Each state takes two runs, with the controller's half between them.

Saving: the first returns the keys encrypted, and the second records that the controller has stored them.
Restoring: the first makes a one-time key, and the second gets the keys encrypted to it. So the operator's private key,
which opens every backup of the fleet, never comes to a host.
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from .._setup import engine, file_steps
from .._setup.engine import Plan, Step
from .._shared import disk
from .._shared.errors import DkgError, StalePlanError
from . import wallets
from .config import NodeConfig, Settings, leftovers_in
from .daemon import Daemon
from .identity import RECORD_NAME, WALLETS_KEY, Identity

# Named as our temporary files are, so that dkg_node clears away one that a killed run left.
_ONE_TIME_KEY = ".dkg-fleet-restore-key.tmp"
_DATABASE = "node-ui.db"
_NO_DATABASE = (
    f"A backup holds keys only. Without its old {_DATABASE} the node numbers its assets from 0 again, and "
    "what it shares can replace what it shared before. If it was in a team, copy that file in before it starts."
)


_SECONDS = 300  # making an RSA key takes a random time


def save(dkg_home: Path, recipients: Sequence[str], stored: Sequence[str], *, check_mode: bool) -> Plan:
    """`stored` has the fingerprints of the backups that the controller holds."""

    def observe() -> tuple[Identity, bool, dict[str, str]]:
        identity = Identity.observe(dkg_home)
        if identity.has_keys and identity.flaw:
            raise DkgError(
                f"No backup was made of {dkg_home}: {identity.flaw}. Restore it from an earlier backup, or, if the "
                "node has never run, start it."
            )
        fingerprint = hashlib.sha256("".join([identity.digest(), *sorted(recipients)]).encode()).hexdigest()
        backup = {"fingerprint": fingerprint}
        if identity.has_keys and fingerprint not in stored:
            backup["message"] = encrypt(identity.pack(), recipients)
        return identity, identity.is_backed_up(dkg_home), backup

    def make_plan(observed: tuple[Identity, bool, dict[str, str]]) -> Plan:
        identity, is_recorded, backup = observed
        plan = Plan(result={"agent_address": identity.agent_address})
        if not identity.has_keys:
            plan.notes.append(f"There is nothing to back up in {dkg_home}: a node makes its keys at its first start.")
            return plan
        plan.result["_backup"] = backup
        if not is_recorded and (check_mode or "message" not in backup):
            plan.steps.append(_record_step(dkg_home, identity))
        return plan

    return engine.converge(dkg_home, observe, make_plan, check_mode=check_mode)


class _Home(NamedTuple):
    identity: Identity
    is_running: bool
    missing_folders: list[Path]
    leftovers: list[Path]
    has_database: bool

    @classmethod
    def observe(cls, dkg_home: Path) -> _Home:
        config = NodeConfig.observe(dkg_home) or NodeConfig.fresh(dkg_home, Settings())
        missing = file_steps.folders_between(disk.nearest_existing(dkg_home), [config.path])
        is_running = config.exists and Daemon.observe(config).is_running
        has_database = (dkg_home / _DATABASE).exists()
        return cls(Identity.observe(dkg_home), is_running, missing, leftovers_in(dkg_home), has_database)


def restore(dkg_home: Path, outline: Mapping[str, Any], message: str | None, *, check_mode: bool) -> Plan:
    """Writes the files that are missing or empty, and never over any other."""
    result = {"agent_address": outline["agent_address"]}
    key = dkg_home / _ONE_TIME_KEY

    def offer_key() -> None:
        result["_certificate"] = new_key(key)

    def make_plan(home: _Home) -> Plan:
        names = _missing_names(dkg_home, home, outline)
        steps = list(map(file_steps.create_folder, home.missing_folders))
        notes = []
        if names and (message or check_mode):
            notes = [] if home.has_database else [_NO_DATABASE]
            actions = [partial(_unpack_into, dkg_home, names, message or "")]
            steps.append(Step(f"restore {', '.join(names)} in {dkg_home}", actions))
        elif names and "_certificate" not in result:
            steps.append(Step("make a one-time key", [offer_key], had_effect=lambda: False))
        elif not names:
            steps += map(file_steps.remove, home.leftovers)
        return Plan(steps, notes=notes, result=result)

    return engine.converge(dkg_home, partial(_Home.observe, dkg_home), make_plan, check_mode=check_mode)


def _missing_names(dkg_home: Path, home: _Home, outline: Mapping[str, Any]) -> list[str]:
    own = home.identity.outline
    differing = {name for name, digest in own["digests"].items() if digest != outline["digests"].get(name, digest)}
    left_out = set(own["names"])
    if wallets.FILE_NAME in differing and own["addresses"] and own["addresses"] == outline["addresses"]:
        # The same wallets, which an upgrade has encrypted since. Their key is none of the backup's business.
        differing -= {wallets.FILE_NAME, WALLETS_KEY}
        left_out.add(WALLETS_KEY)
    if differing:
        raise DkgError(
            f"{dkg_home} holds another identity than the backup ({', '.join(sorted(differing))} differ), with the "
            f"address {own['agent_address'] or 'unknown'}. Nothing was changed. To replace it, back it up, stop the "
            "node, move that folder away and run again."
        )
    names = [name for name in outline["names"] if name not in left_out]
    if names and home.is_running:
        raise DkgError(f"The node in {dkg_home} is running, without {', '.join(names)}. Stop it and run again.")
    return names


def _unpack_into(dkg_home: Path, names: Sequence[str], message: str) -> None:
    key, advice = dkg_home / _ONE_TIME_KEY, "Another run may have replaced the one-time key. Run again."
    identity = Identity.unpack(decrypt(message, key, advice))
    if identity is None:
        raise DkgError(f"The keys did not arrive whole. {advice}")
    if not (dkg_home / RECORD_NAME).exists():
        disk.write(dkg_home / RECORD_NAME, disk.dump_json(identity.record))
    for name in names:
        with disk.staged(dkg_home / name, identity.files[name]) as temporary:
            if disk.read(dkg_home / name):  # somebody has just started the node
                raise StalePlanError
            disk.rename(temporary, dkg_home / name)
    disk.remove(key)


def _record_step(dkg_home: Path, identity: Identity) -> Step:
    path = dkg_home / RECORD_NAME
    return Step(f"record the backup in {path}", [partial(disk.write, path, disk.dump_json(identity.record))])


def encrypt(content: bytes, certificates: Sequence[str]) -> str:
    """RSA-OAEP and AES-256, as PEM. The private key of any one of the certificates opens it."""
    with tempfile.TemporaryDirectory() as folder:
        recipients = []
        for number, certificate in enumerate(certificates):
            path = Path(folder, f"{number}.pem")
            path.write_text(f"{certificate}\n", encoding="utf-8")
            recipients += ["-recip", str(path), "-keyopt", "rsa_padding_mode:oaep"]
        advice = "Each recipient must be the PEM certificate of an RSA key, and openssl must have the cms command."
        return _openssl(
            ["cms", "-encrypt", "-binary", "-aes256", "-outform", "PEM", *recipients], advice, content
        ).decode()


def decrypt(message: str, private_key: Path, advice: str, passphrase: str = "") -> bytes:
    arguments = [
        "cms",
        "-decrypt",
        "-binary",
        "-inform",
        "PEM",
        "-inkey",
        str(private_key),
        "-passin",
        "env:PASSPHRASE",
    ]
    return _openssl(arguments, advice, message.encode(), {"PASSPHRASE": passphrase})


def new_key(private_key: Path) -> str:
    """Write a key, and return its certificate."""
    arguments = ["req", "-x509", "-newkey", "rsa:3072", "-nodes", "-subj", "/CN=dkg.fleet", "-keyout", str(private_key)]
    return _openssl(arguments, "Mend openssl on this host, and run again.").decode()


def _openssl(
    arguments: Sequence[str], advice: str, content: bytes = b"", variables: Mapping[str, str] | None = None
) -> bytes:
    try:
        # The controller runs this too, and has no AnsibleModule.
        done = subprocess.run(  # pylint: disable=ansible-bad-function
            ["openssl", *arguments],
            input=content,
            capture_output=True,
            env={**os.environ, **(variables or {})},
            timeout=_SECONDS,
            check=False,
        )
    except FileNotFoundError:
        raise DkgError("The openssl command was not found. Install it, and run again.") from None
    except subprocess.TimeoutExpired:
        raise DkgError(f"`openssl {arguments[0]}` did not end within {_SECONDS} seconds. Run again.") from None
    if done.returncode or not done.stdout:  # LibreSSL answers a command that it lacks with 0
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise DkgError(f"`openssl {arguments[0]}` failed: {cause!r}. {advice}")
    return done.stdout
