"""The deep erase: what stays in a node's files after a discard. Keys, config and protocol state always stay."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from ... import access_log
from ...memory import Memory
from ...shared import disk, http
from ...shared.address import NodeAccess, read_announced_url
from ...shared.errors import DkgError
from ...sync.backlog import Backlog
from ...sync.passes import gathered
from ..scope import EraseScope
from . import node_database
from .erasing import OWN_FILES, carry_out, plan_erase
from .report import Report

_SUPERVISOR_LOG = "What a service manager has logged of the node's output may hold the start of its queries."
_PEER_MESSAGES = (
    f"{node_database.FILE_NAME} keeps the node's protocol state, with recent and undelivered messages of peers."
)
_SERVER_STORE, _REBUILT, _REPLACED, _DUMP = (f"oxigraph-data{end}" for end in ("", ".new", ".old", ".nq"))
_TRACES = ("daemon.log*", "node-ui.db*", "vector-store.db*", "store.nq.corrupt-*", "store.nq.tmp*")
_STORE = ("store.nq*", f"{_SERVER_STORE}*", "files", "swm-public-snapshots")
_HOLDS_NO_MEMORY = (
    *("agent-key.bin", "agent-keystore.json", "wallets.*", "private-store.key", "swm-sender-keys.json", "auth.token"),
    *("config.*", "api.port", "daemon.pid", ".*", "releases", "oxigraph"),
)


def erase_deeply(memory: Memory, scope: EraseScope | None, by: str, *, check_mode: bool) -> Report:
    """When everything is erased, the node's whole store goes too."""
    if scope and scope.what != "all":
        raise DkgError(
            "A deep erase needs the node stopped, and dropping a part of memory needs it running. Do that first."
        )
    for key, (settings, *_others) in memory.nodes.items():
        _require_stopped(settings.access)
        if not scope and memory.store.read(partial(Backlog.of, node=key, owners=[])).deletions:
            raise DkgError(
                f"The node still has deleted text. Start it, and run `{memory.account.typed_command} erase`."
            )
    with gathered(memory, check_mode=check_mode) if scope else nullcontext(memory) as whole:
        report = plan_erase(whole, scope)
    is_erasing, report.not_cleared = bool(report.steps), [OWN_FILES, _SUPERVISOR_LOG]
    plans = [_Plan(agents[0].access.dkg_home, scope, report) for agents in memory.nodes.values()]
    if report.steps and not check_mode:
        if scope and is_erasing:
            carry_out(memory, scope, by, report)
        else:
            access_log.record(
                memory.account, by, "erase", "the node's whole store" if scope else "the node's old files"
            )
        for plan in plans:
            plan.carry_out()
    return report


class _Plan:
    def __init__(self, dkg_home: Path, scope: EraseScope | None, report: Report) -> None:
        self._scope, self._home, self.report = scope, dkg_home, report
        names = disk.names_in(self._home)
        if names and not _matching(names, ("config.json", "config.yaml", "agent-key.bin", "auth.token")):
            raise DkgError(f"{self._home} is not a DKG home, so nothing was deleted. Check the path.")
        self._database = self._home / node_database.FILE_NAME
        kept = node_database.FILES if node_database.FILE_NAME in names else ()
        doomed = _matching(names, _TRACES + _STORE if scope else _TRACES)
        self._paths = [self._home / name for name in doomed if name not in kept]
        for path in filter(Path.is_symlink, [*self._paths, self._database]):
            report.cannot_clear(f"{path} is a link, and what it leads to is left alone.")
        self._paths = [path for path in self._paths if not path.is_symlink()]
        report.steps += (f"delete {path}" for path in self._paths)
        self._tables = self._tables_to_empty() if kept and not self._database.is_symlink() else ()
        report.steps += [f"clear the logs in {self._database}"] if self._tables else []
        self._program = None if scope or not _matching(names, _STORE[1:2]) else self._find_oxigraph()
        report.steps += [f"rebuild {self._home / _SERVER_STORE}"] if self._program else []
        self._name_the_rest(names)

    def carry_out(self) -> None:
        for path in self._paths:
            disk.remove(path)
        if self._program:
            _rebuild(self._home, self._program)
        if self._tables:
            node_database.empty(self._database, self._tables)

    def _tables_to_empty(self) -> tuple[str, ...]:
        tables = (*node_database.LOG_TABLES, *(node_database.CONTENT_TABLES if self._scope else ()))
        self.report.not_cleared.append(_PEER_MESSAGES)
        try:
            return tables if node_database.holds_text(self._database, tables) else ()
        except DkgError as error:
            self.report.cannot_clear(str(error))
            return ()

    def _find_oxigraph(self) -> str | None:
        """The node's own, since another version may write files that it cannot read."""
        own = [path for path in self._home.glob("oxigraph/oxigraph*") if path.is_file() and os.access(path, os.X_OK)]
        program = str(max(own, key=lambda path: path.stat().st_mtime)) if own else shutil.which("oxigraph")
        if not program:
            self.report.cannot_clear(
                f"{self._home / _SERVER_STORE} keeps discarded text in its files, and no oxigraph command was found to "
                "rebuild it. Put the version that the node uses on the PATH, and run again."
            )
        return program

    def _name_the_rest(self, names: list[str]) -> None:
        if unknown := sorted(set(names).difference(_matching(names, _TRACES + _STORE + _HOLDS_NO_MEMORY))):
            self.report.cannot_clear(
                f"What these hold is not known, so they stay in {self._home}: {', '.join(unknown)}."
            )
        if not self._scope and (copies := _matching(names, _STORE[2:])):
            self.report.not_cleared.append(f"Imported files and what was shared stay in {' and '.join(copies)}.")
        store = disk.read_object(self._home / "config.json").get("store")
        if isinstance(store, dict) and not str(store.get("backend", "oxigraph")).startswith("oxigraph"):
            self.report.cannot_clear("The node's store is a server outside its home. Clear that with its own tools.")


def _succeeds(command: list[str]) -> bool:
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False).returncode == 0


def _rebuild(dkg_home: Path, program: str) -> None:
    """The server keeps discarded text until its data are dumped and loaded anew. The old folder goes last."""
    store, rebuilt, replaced, dump = (dkg_home / name for name in (_SERVER_STORE, _REBUILT, _REPLACED, _DUMP))
    if replaced.exists() and rebuilt.exists():  # interrupted between the two renames
        if store.exists():
            raise DkgError(
                f"The node was started during an interrupted deep erase, and made a new {store}. "
                f"The earlier memory is in {rebuilt}: delete the one that you do not want, and {replaced}."
            )
        disk.rename(rebuilt, store)
    for path in (replaced, rebuilt, dump):
        disk.remove(path)
    dump.touch(disk.PRIVATE_FILE)
    rebuilt.mkdir(disk.PRIVATE_FOLDER)
    try:
        commands = (["dump", "--location", str(store)], ["load", "--location", str(rebuilt)])
        is_rebuilt = all(_succeeds([program, *command, "--file", str(dump), "--format", "nq"]) for command in commands)
        # `load` reports a bad line and still succeeds.
        size = dump.stat().st_size
        is_rebuilt = is_rebuilt and _succeeds(
            [program, "dump", "--location", str(rebuilt), "--file", str(dump), "--format", "nq"]
        )
        if not is_rebuilt or dump.stat().st_size != size:
            disk.remove(rebuilt)
            raise DkgError(f"{program} could not rebuild {store}, which is as it was. Check the free disk space.")
    finally:
        disk.remove(dump)
    disk.rename(store, replaced)
    disk.rename(rebuilt, store)
    disk.remove(replaced)


def _require_stopped(access: NodeAccess) -> None:
    url = read_announced_url(access.dkg_home) or (None if access.guessed else access.url)
    if _has_process(access.dkg_home / "daemon.pid") or (url and _answers(url)):
        raise DkgError(
            "A deep erase needs the node stopped, and nothing was erased. Stop it and run again. "
            f"If it has crashed, delete {access.dkg_home / 'daemon.pid'}."
        )


def _has_process(pid_file: Path) -> bool:
    with suppress(OSError, ValueError, OverflowError):
        if (pid := int(disk.read_text(pid_file))) > 0:
            os.kill(pid, 0)
            return True
    return False


def _answers(url: str) -> bool:
    try:
        http.call("GET", f"{url}/api/status", headers={}, timeout=5)
    except http.NoAnswerError as error:
        return error.was_connected
    return True


def _matching(names: Iterable[str], patterns: tuple[str, ...]) -> list[str]:
    return [name for name in names if any(fnmatch(name, pattern) for pattern in patterns)]
