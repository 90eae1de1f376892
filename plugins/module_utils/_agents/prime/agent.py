"""Prime Agent: a loader and a skill of ours, an item in its settings, a record on the node, and from 0.10 a service."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from ..._setup import file_steps
from ..._setup.account import Account
from ..._setup.checks import Check, Finding
from ..._setup.engine import Step
from ..._setup.node import Registration, contains
from ..._setup.probes import IMPORT_LOCK
from ..._setup.resources import Adapter, Context, MarkedFolder, NodeRecord, OwnedFolder, Part, Resource
from ..._shared import disk, sessions
from ..._shared.address import changed_since_start
from ..._shared.disk import fingerprint
from ..._shared.errors import Fault
from ..._shared.ownership import MANAGED_BY
from ..._shared.sessions import Descriptor
from ..._shared.text import Json
from .extensions import SettingsSplice
from .layout import PrimeLayout, descriptors_of, is_extensions
from .program import Program, find_program, installed_programs

if TYPE_CHECKING:
    from ..._setup.health import Examination

_AGENT_ID = "prime-agent"
_PROGRAM_SECONDS = 6


class Prime(Adapter):
    node_id = _AGENT_ID

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.layout = layout = _layout_of(context)
        self.program: Program | None = None
        if context.state == "present":  # once in a run, since it may have to be started
            self.program = context.cache.get(Program, partial(find_program, layout.account.home, _PROGRAM_SECONDS))
        self._has_new_token = changed_since_start(context.node.dkg_home)
        files, settings = _files(context), SettingsSplice(context, layout)
        self.resources = [*files, settings, _Record(context, _AGENT_ID), *_service(context, self._wants_service)]

    @classmethod
    def locate(cls, account: Account, options: Json) -> PrimeLayout:
        return PrimeLayout.find(account, options.get("agent_dir"))

    @classmethod
    def programs(cls, home: Path) -> list[Path]:
        return installed_programs(home)

    @classmethod
    def loaders(cls, context: Context) -> list[Resource]:
        return [*_files(context), *_service(context, _has_service(context))]

    @property
    def config(self) -> Json:
        """With the token, for the bridge."""
        token = self.context.node.token
        return {**self.context.config, **({"bridge_token": token.value} if token else {})}

    def review(self, whole: Part, state: str) -> None:
        whole.result.setdefault("service", {"state": "off", "outlives_logout": False})
        if state != "present":
            return
        if not self._wants_service and self.program and (fault := self.program.fault_without_service):
            whole.problems.append(" ".join(fault))
        whole.notes += self.layout.notes
        whole.result["node_restart_needed"] = self._has_new_token
        old_token = self.context.installed.config_in_force.get("bridge_token")
        if self._has_new_token and old_token not in (None, self.config.get("bridge_token")):
            whole.notes.append(
                "The node needs a restart (dkg_node_state: restarted). Until then its chat presents the old token, "
                "which the bridges now refuse."
            )

    def examine(self, exam: Examination) -> Iterable[Finding]:
        with IMPORT_LOCK:  # each import adds to the time of every run
            from .health import PrimeHealth

        return PrimeHealth(exam, self.layout).findings()

    def examine_unconnected(self, exam: Examination) -> Iterable[Finding]:
        return self.examine(exam)

    @property
    def _wants_service(self) -> bool:
        """An agent that is not found this time, or is too slow to say what it is, changes nothing."""
        choice = self.context.options.get("service", "auto")
        if choice != "auto":
            return bool(choice == "true")
        return not self.program.loads_extensions if self.program else _has_service(self.context)


class _Loader(Resource):
    """The file that the settings name, and the folder in which live sessions announce their bridges."""

    def __init__(self, context: Context) -> None:
        self._context, self._layout, installed = context, _layout_of(context), context.installed
        path = self._layout.loader
        self._files = {path: context.release.loader("prime/loader.ts", path, context.account.paths.data)}
        self._running = [one for one in sessions.listed(descriptors_of(installed)) if is_extensions(one, installed)]

    def install(self) -> Part:
        layout, tree, former = self._layout, self._context.installed.tree, self._context.installed.state.former_dir
        part = self._reloading([one for one in self._running if one.release != self._context.release.digest])
        if former and tree.has_folder(layout.sessions):
            actions = [partial(disk.remove, layout.sessions), partial(disk.make_folder, layout.sessions)]
            part.first.append(Step(f"forget the sessions of {former}", actions))
        part.steps += file_steps.ensure_folder(tree, layout.sessions)
        part.steps += file_steps.ensure_files(tree, layout.state_dir, self._files)
        part.files = self._files
        return part

    def remove(self) -> Part:
        """Its files go with the state folder."""
        return self._reloading(self._running)

    disconnect = remove

    def checks(self, _exam: Examination) -> Iterator[Check]:
        if not self._context.installed.tree.has_folder(folder := self._layout.sessions):
            yield Check.of(
                "files", [Fault(f"The folder {folder} is missing.", self._layout.rerun)], "", means="drifted"
            )

    @staticmethod
    def _reloading(behind: list[Descriptor]) -> Part:
        ids = [descriptor.session_id for descriptor in behind]
        note = f"These sessions keep the old code until the developer types /reload in them: {', '.join(ids)}."
        return Part(result={"reload_needed": ids}, notes_on_change=[note] if ids else [])


class _Record(NodeRecord):
    def wanted(self, _registration: Registration) -> tuple[Json, Json]:
        capabilities = {"localChat": True, "dkgPrimaryMemory": self.context.config["memory_mode"] == "hooks"}
        needed = {"enabled": True, "capabilities": capabilities, "metadata": {"managedBy": MANAGED_BY}}
        return needed, {**needed, "metadata": self._signature}

    def is_ours(self, registration: Registration) -> bool:
        """With our files gone, only the signature shows a record that an earlier removal could not reach."""
        return self.context.installed.exists or contains(registration.record, {"metadata": self._signature})

    def checks(self, exam: Examination) -> list[Finding]:
        needed = {"enabled": True, "capabilities": {"localChat": True}}
        return [self.registration_check(exam, needed)] if exam.uses_node else []

    @property
    def _signature(self) -> dict[str, str]:
        """The node shows metadata to anybody, so the folder is not named."""
        folder = os.fsencode(self.context.installed.layout.agent_dir)
        return {"managedBy": MANAGED_BY, "agentDirHash": fingerprint(folder)}


def _layout_of(context: Context) -> PrimeLayout:
    return cast("PrimeLayout", context.installed.layout)


def _files(context: Context) -> list[Resource]:
    layout = _layout_of(context)
    skill = context.release.loaders("prime/skill", layout.skill, context.account.paths.data)
    # The agent finds a skill by its SKILL.md, so that comes last.
    skill = dict(sorted(skill.items(), key=lambda file: file[0].name == "SKILL.md"))
    marker = {"config": str(layout.config)}
    return [_Loader(context), OwnedFolder(context, MarkedFolder.observe(layout.skill), skill, "skill", marker=marker)]


def _has_service(context: Context) -> bool:
    return _layout_of(context).service.marker in context.installed.tree


def _service(context: Context, is_wanted: bool) -> list[Resource]:
    if not (is_wanted or _has_service(context) or context.state in ("absent", "disconnected")):
        return []
    with IMPORT_LOCK:  # most runs have no use for it, and each import adds to their time
        from .service import Service

    return [Service(context, is_wanted=is_wanted and context.state in ("present", "examined"))]
