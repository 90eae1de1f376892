"""dkg_node_backup, with the real openssl on both sides."""

import base64
import itertools
import json
import os
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest

from plugins.module_utils._node import backup
from plugins.module_utils._node.identity import Identity
from plugins.module_utils._shared.errors import DkgError
from plugins.plugin_utils._node_backup import Task
from tests.support.crashes import litter
from tests.support.examples import examples_play, tap_syslog
from tests.support.homes import ROOT, read_json, write
from tests.support.modules import Result, run_module
from tests.support.playbooks import Controller

pytestmark = pytest.mark.slow

NAMES = ["agent-key.bin", "wallets.json", "wallets.key", "agent-keystore.json", "private-store.key", "auth.token"]
PASSPHRASE = os.urandom(8).hex()


def openssl(*arguments, **options):
    return subprocess.run(["openssl", *arguments], check=True, capture_output=True, **options).stdout


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    kinds = {
        "backup": ["rsa:2048", "-nodes"],
        "escrow": ["rsa:2048", "-passout", f"pass:{PASSPHRASE}"],
        "curve": ["ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"],
    }
    for name, kind in kinds.items():
        files = ["-keyout", f"{name}.key", "-out", f"{name}.crt"]
        openssl("req", "-x509", "-newkey", *kind, "-subj", f"/CN={name}", *files, cwd=folder)
    return folder


class Operator:
    """Both halves of the task, without a playbook. `wire` has all that passed between them."""

    def __init__(self, home, folder, keys):
        self.home, self.folder, self.keys, self.wire = home, folder, keys, []

    def run(self, check=False, hosts=None, **arguments):
        def on_host(given):
            result = run_module("dkg_node_backup", self.home, check=check, **given, **next(hosts or iter(()), {}))
            self.wire.append(json.dumps([given, result]))
            return Result(failed=True, msg="killed") if result is None else result

        try:
            return Result(Task(arguments, on_host, str, check_mode=check).run())
        except DkgError as error:
            return Result(failed=True, msg=str(error))

    def save(self, *names, **arguments):
        recipients = [(self.keys / f"{name}.crt").read_text() for name in names or ["backup"]]
        return self.run(**{"recipients": recipients, "dest": str(self.folder), **arguments})

    def restore(self, key="backup", **arguments):
        defaults = {"state": "restored", "src": str(self.folder), "private_key": str(self.keys / f"{key}.key")}
        return self.run(**{**defaults, **arguments})


@pytest.fixture
def operator(home, tmp_path, keys):
    return Operator(home, tmp_path / "backups", keys)


@pytest.fixture
def files(home):
    return new_identity(home.dkg_home)


def new_identity(dkg_home):
    wallet = {"address": f"0x{os.urandom(20).hex()}", "privateKey": f"0x{os.urandom(32).hex()}"}
    contents = {name: os.urandom(32) + b"\r\n\0\n" for name in NAMES}
    contents["wallets.json"] = json.dumps({"wallets": [wallet]}).encode()
    contents["auth.token"] = os.urandom(16).hex().encode()
    for name, content in contents.items():
        write(dkg_home / name, content, 0o600)
    return contents


def files_in(dkg_home):
    return {name: (dkg_home / name).read_bytes() for name in NAMES if (dkg_home / name).exists()}


def assert_no_key_in(text, files, keys):
    spellings = [spelling for one in files.values() for spelling in (base64.b64encode(one).decode(), one.hex())]
    spellings += [json.loads(files["wallets.json"])["wallets"][0]["privateKey"], files["auth.token"].decode()]
    spellings += [PASSPHRASE, *((keys / f"{name}.key").read_text().splitlines()[3] for name in ("backup", "escrow"))]
    assert [spelling for spelling in spellings if spelling in text] == []


def test_every_file_comes_back_into_an_empty_home_and_no_key_travels_in_clear(home, operator, files, keys):
    before = home.snapshot()
    predicted = operator.save("backup", "escrow", check=True).succeeded()
    assert (home.snapshot(), operator.folder.exists()) == (before, False)
    saved = operator.save("backup", "escrow").succeeded()
    assert (saved["changed"], saved["steps"]) == (True, predicted["steps"])
    [file] = operator.folder.iterdir()
    assert (saved["file"], file.stat().st_mode & 0o777) == (str(file), 0o600)
    jsonschema.validate(read_json(file), read_json(ROOT / "schemas/node-backup.schema.json"))
    record = read_json(home.dkg_home / "dkg-fleet-backup.json")
    jsonschema.validate(record, read_json(ROOT / "schemas/node-backup-record.schema.json"))

    shutil.rmtree(home.dkg_home)
    predicted = operator.restore(check=True).succeeded()
    assert home.snapshot() == {}
    restored = operator.restore("escrow", passphrase=PASSPHRASE).succeeded()
    assert (restored["changed"], restored["steps"]) == (True, predicted["steps"])
    assert (
        restored["agent_address"]
        == saved["agent_address"]
        == json.loads(files["wallets.json"])["wallets"][0]["address"]
    )
    assert (files_in(home.dkg_home), litter(home)) == (files, [])
    assert {mode for mode, _ in home.snapshot().values()} == {0o700, 0o600}
    assert not operator.restore().succeeded()["changed"]
    assert not operator.save("escrow", "backup").succeeded()["changed"]
    assert_no_key_in("".join(operator.wire) + file.read_text(), files, keys)


def test_openssl_alone_opens_a_backup(operator, files, keys):
    message = read_json(Path(operator.save().succeeded()["file"]))["message"].encode()
    opened = json.loads(openssl("cms", "-decrypt", "-inform", "PEM", "-inkey", keys / "backup.key", input=message))
    assert {name: base64.b64decode(text) for name, text in opened["files"].items()} == files
    assert b"rsaesOaep" in openssl("cms", "-cmsout", "-print", "-inform", "PEM", input=message)


def test_only_new_keys_new_recipients_or_a_lost_file_are_a_change_and_no_backup_is_replaced(
    home, operator, files, keys
):
    first = Path(operator.save().succeeded()["file"])
    content = first.read_bytes()
    as_saved_on_windows = "Subject: ours\r\n" + (keys / "backup.crt").read_text().replace("\n", "\r\n")
    assert not operator.save(recipients=[as_saved_on_windows]).succeeded()["changed"]
    Path(operator.save("escrow").succeeded()["file"]).write_text("{")
    assert operator.save("escrow").succeeded()["changed"]

    new_identity(home.dkg_home)
    assert operator.save().succeeded()["changed"]
    assert first.read_bytes() == content
    assert f"holds 2 identities. Name one: {operator.folder}" in operator.restore()["msg"]


@pytest.mark.parametrize("kept", [NAMES, ["agent-key.bin"], ["wallets.json"], ["wallets.key"], ["private-store.key"]])
def test_another_identity_is_never_overwritten(home, operator, files, kept):
    operator.save().succeeded()
    new_identity(home.dkg_home)
    for name in set(NAMES) - set(kept):
        (home.dkg_home / name).unlink()
    before = home.snapshot()
    for check in (True, False):
        assert "holds another identity" in operator.restore(check=check)["msg"]
    assert home.snapshot() == before


def test_the_same_wallets_in_a_newer_format_and_a_newer_token_stay(home, operator, files):
    operator.save().succeeded()
    newer = {
        "wallets.json": files["wallets.json"].replace(b"privateKey", b"sealed"),
        "wallets.key": b"k",
        "auth.token": b"t",
    }
    for name, content in newer.items():
        write(home.dkg_home / name, content)
    assert not operator.restore().succeeded()["changed"]
    assert files_in(home.dkg_home) == {**files, **newer}


def test_nothing_is_restored_under_a_running_node(machine, operator):
    machine.run().succeeded()
    operator.save().succeeded()
    (machine.dkg_home / "agent-key.bin").unlink()
    assert "is running, without agent-key.bin" in operator.restore()["msg"]


def test_a_wrong_key_or_a_damaged_backup_reaches_no_host(home, operator, files):
    file = Path(operator.save().succeeded()["file"])
    operator.wire.clear()
    assert "one of the recipients" in operator.restore("escrow", passphrase=PASSPHRASE)["msg"]
    assert "passphrase" in operator.restore("escrow")["msg"]
    assert "names no file" in operator.restore("missing")["msg"]
    assert "no backup at" in operator.restore(src=str(home.path))["msg"]
    lines = read_json(file)["message"].splitlines()
    lines[-6] = lines[-6].swapcase()
    write(file, {**read_json(file), "message": "\n".join(lines)})
    assert "is damaged" in operator.restore()["msg"]
    assert operator.wire == []


FLAWS = {
    "agent-key.bin is missing": {"agent-key.bin": None},
    "agent-key.bin is missing or empty": {"agent-key.bin": b""},
    "agent-key.bin is cut short": {"agent-key.bin": b"abc"},
    "private-store.key is cut short": {"private-store.key": b"abc"},
    "wallets.json is missing or empty": {"wallets.json": b""},
    "wallets.json is damaged": {"wallets.json": b'{"wallets": [{"address": "0x' + b"a" * 40},
    "wallets.key, which opens": {
        "wallets.json": b'{"wallets": [{"address": "0x%s"}]}' % (b"a" * 40),
        "wallets.key": None,
    },
}


def save_as_1_1_0(operator, files, name):
    """With no checksum, and whatever the files held."""
    identity = Identity({name: content for name, content in files.items() if content is not None})
    message = backup.encrypt(identity.pack(), [(operator.keys / "backup.crt").read_text()])
    document = {"formatVersion": 1, "agentAddress": identity.agent_address, "fingerprint": "0" * 64, "message": message}
    return write(operator.folder / name, document)


@pytest.mark.parametrize("flaw", FLAWS)
def test_keys_that_are_not_whole_are_neither_saved_nor_restored(home, operator, files, flaw):
    for name, content in FLAWS[flaw].items():
        (home.dkg_home / name).unlink() if content is None else write(home.dkg_home / name, content)
    for check in (True, False):
        assert flaw in operator.save(check=check)["msg"]
    assert not operator.folder.exists()

    shutil.rmtree(home.dkg_home)
    save_as_1_1_0(operator, {**files, **FLAWS[flaw]}, "1.json")
    assert flaw in operator.restore()["msg"]
    assert home.snapshot() == {}


def test_an_empty_key_is_replaced_from_the_newest_whole_backup(home, operator, files):
    save_as_1_1_0(operator, {**files, "agent-key.bin": os.urandom(32)}, "1.json")
    whole = save_as_1_1_0(operator, files, "2.json")
    hollow = save_as_1_1_0(operator, {**files, "agent-key.bin": b""}, "3.json")
    cut = write(operator.folder / "4.json", whole.read_text()[:100])
    write(home.dkg_home / "agent-key.bin", b"")
    for check in (True, False):
        result = operator.restore(check=check).succeeded()
        assert result["file"] == str(whole)
        assert [text in result.warnings for text in ("passed over", str(hollow), str(cut))] == [True] * 3
    assert files_in(home.dkg_home) == files


@pytest.mark.parametrize("member", ["message", "agentAddress", "checksum"])
def test_a_backup_with_one_changed_letter_is_made_again_and_does_not_spoil_a_restore(home, operator, files, member):
    def change_a_letter(result):
        path = Path(result["file"])
        text = read_json(path)[member]
        at = next(at for at in range(len(text) * 3 // 4, len(text)) if text[at].isalnum())
        write(path, {**read_json(path), member: text[:at] + ("b" if text[at] == "a" else "a") + text[at + 1 :]})

    first = operator.save().succeeded()
    content = Path(first["file"]).read_bytes()
    change_a_letter(first)
    second = operator.save().succeeded()
    assert second["changed"]

    write(Path(first["file"]), content)
    change_a_letter(second)
    shutil.rmtree(home.dkg_home)
    result = operator.restore().succeeded()
    assert files_in(home.dkg_home) == files
    assert ("passed over" in result.warnings) == (member == "message")


def test_a_restore_without_the_nodes_database_warns_of_the_asset_numbers(home, operator, files):
    operator.save().succeeded()
    shutil.rmtree(home.dkg_home)
    assert "numbers its assets from 0" in operator.restore(check=True).warnings
    write(home.dkg_home / "node-ui.db", "copied")
    assert operator.restore().succeeded().warnings == ""


def test_bad_recipients_are_refused_and_a_private_key_is_not_sent(operator, files, keys):
    pair = (keys / "backup.crt").read_text() + (keys / "backup.key").read_text()
    assert "must stay on the controller" in operator.save(recipients=[pair])["msg"]
    assert "must list PEM certificates" in operator.save(recipients=["backup.crt"])["msg"]
    assert "must list PEM certificates" in operator.save(recipients=[])["msg"]
    assert operator.wire == []
    assert "of an RSA key" in operator.save("curve")["msg"]
    assert "openssl command was not found" in operator.save(hosts=iter([{"environment": {"PATH": "/none"}}]))["msg"]
    assert not operator.folder.exists()


def test_a_node_without_keys_is_a_warning(home, operator):
    result = operator.save().succeeded()
    assert (result["changed"], result["file"], home.snapshot()) == (False, None, {})
    assert "nothing to back up" in result.warnings


def test_a_restore_that_is_killed_at_any_point_is_finished_by_the_next(home, operator, files, keys, tmp_path):
    operator.save().succeeded()
    # Making a key takes up to a second, so here the host's is ready-made.
    script = f'[ "$1" = req ] || exec {shutil.which("openssl")} "$@"\nfor last; do :; done\n'
    script += f'cp {keys}/backup.key "$last"; cat {keys}/backup.crt'
    environment = {
        "PATH": f"{write(tmp_path / 'bin/openssl', f'#!/bin/sh{os.linesep}{script}', 0o755).parent}:{os.defpath}"
    }
    host = {"environment": environment}
    for number in itertools.count(1):
        shutil.rmtree(home.dkg_home)
        if not operator.restore(hosts=iter([host, {**host, "kill_at": number}])).failed:
            break
        operator.restore(hosts=itertools.repeat(host)).succeeded()
        assert (files_in(home.dkg_home), litter(home)) == (files, [])
    assert number > len(NAMES)


@pytest.mark.parametrize("agent", ["prime", "hermes"])
def test_health_advises_a_backup_of_wallets_that_may_hold_something(home, node, operator, agent):
    def health():
        result = run_module(f"{agent}_health", home).succeeded()
        return result["status"], next((check["ok"] for check in result["checks"] if check["name"] == "backup"), None)

    run_module(f"{agent}_adapter", home).succeeded()
    write(home.dkg_home / "agent-key.bin", os.urandom(32))
    write(home.dkg_home / "wallets.json", {"wallets": [{"address": f"0x{'a' * 40}", "privateKey": "0x1"}]})
    write(home.dkg_home / "config.json", {"networkConfig": "testnet"})
    status, advice = health()
    assert advice is None
    funding = write(home.dkg_home / "dkg-fleet-funding.json", {"formatVersion": 1, "fundedWallets": ["0x1"]})
    assert health() == (status, False)
    funding.unlink()
    write(home.dkg_home / "config.json", {"networkConfig": "mainnet-base"})

    assert "Cannot use" in operator.save(dest=str(write(operator.folder.with_name("a-file"), "")))["msg"]
    assert health() == (status, False), "the controller did not store it"
    operator.save().succeeded()
    assert health() == (status, True)
    write(home.dkg_home / "wallets.key", "new")
    assert health() == (status, False)


def test_the_examples_and_the_role_with_a_key_in_a_vault_show_no_key(machine, files, keys, tmp_path):
    environment, syslog = tap_syslog(tmp_path / "tap")
    controller = Controller(tmp_path / "controller")
    controller.add_host("laptop", machine.home, environment={**machine.environment, **environment})
    shutil.copytree(keys, controller.path, dirs_exist_ok=True)
    vault = f"--vault-password-file={write(tmp_path / 'vault', PASSPHRASE)}"
    controller.run("ansible-vault", "encrypt", vault, "backup.key").succeeded()
    variables = {
        "dkg_node_state": "configured",
        "dkg_node_dkg_home": "~/.dkg-new",
        "dkg_node_backup_dir": "backups",
        "dkg_node_restore_key": "backup.key",
        "dkg_node_restore_passphrase": PASSPHRASE,
        "dkg_node_backup_recipients": [(keys / "escrow.crt").read_text()],
    }
    plays = [examples_play("dkg_node_backup"), examples_play("dkg_node_info"), {"import_playbook": "dkg.fleet.node"}]
    output = controller.playbook(plays, vault, "-vvvv", "--diff", **variables).succeeded().output

    assert files_in(machine.home.path / ".dkg-restored") == files_in(machine.home.path / ".dkg-new") == files
    assert len(list((controller.path / "backups/laptop").iterdir())) == 2
    assert_no_key_in(output + syslog.read_text(), files, keys)
