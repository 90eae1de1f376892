"""The one installer: it brings any number of an account's agents to their wanted states, in one module run."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, cast

from .._shared import disk, earlier_files, node_api
from .._shared.address import NodeAccess
from .._shared.errors import DkgError
from .._shared.ownership import MARK
from .._shared.paths import AccountPaths
from .._shared.store_files import StoreFiles
from .._shared.text import Json
from . import engine, file_steps, knowledge
from .account import Account
from .agent_folder import AgentFolder, missing_folders
from .engine import Action, Plan, Step
from .installed import Installed, Layout, Receipt, announces_old_node, refuse_links_back
from .installs import installs_in
from .locks import one_run_at_a_time
from .migrations import OWN_RELEASES
from .module import Outcome
from .node import PersonalGraphs, Registration
from .policy import KEPT_IF_UNSET, closing_warnings, open_by_default, open_switches, opening_warnings
from .probes import IMPORT_LOCK, Cache
from .release import AccountFiles, Release
from .resources import Adapter, Context, Part, Resource, Stage


class _Look(NamedTuple):
    adapter: Adapter
    agent_folder: AgentFolder
    missing_folders: list[Path]  # on the way to ours
    graph_steps: list[Step]
    kept_queue: Plan


class Job:
    """One agent's folder in a run. A refusal or a failure ends this job and no other."""

    def __init__(self, kind: type[Adapter], options: Json, run: Run) -> None:
        self.kind, self.options, self.state, self._run = kind, options, options["state"], run
        self.plan, self.error = Plan(), cast("DkgError | OSError | None", None)
        self._registration: Registration | None = None
        self.is_lacking = False

    @cached_property
    def layout(self) -> Layout:
        return self.kind.locate(self._run.account, self.options)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        try:
            yield
        except (DkgError, OSError) as error:
            self.error = error

    def look(self) -> Plan:
        return engine.look(self._observe, self._plan)

    @property
    def outcome(self) -> Outcome:
        if self.error:
            return Outcome.of_error(self.error)
        if self.is_lacking:
            return Outcome.of_lacking_agent(self._run.account.name)
        plan = self.plan
        plan.result["user"] = self._run.account.name
        if self.state == "present":
            plan.result["status"] = "degraded" if plan.problems else "configured"
        elif self._registration and (plan.steps or plan.result["status"] == "disconnected"):
            plan.problems += self._registration.unfinished_removal()
        return Outcome.of_plan(plan)

    def _observe(self) -> _Look:
        layout, run = self.layout, self._run
        installed = Installed.observe(layout)
        node = self._find_node(installed)
        # The node is asked once in a run, so that one that hangs is waited for once.
        if self._tells_node(installed) and self.kind.node_id and self._registration is None:
            self._registration = Registration.observe(node, self.kind.node_id)
        context = Context(
            self.state, self.options, installed, run.files, run.release, node, run.cache, self._registration
        )
        adapter = self.kind(context)
        trees = [installed.tree, *(resource.tree for resource in adapter.resources)]
        return _Look(
            adapter,
            AgentFolder.observe(layout.agent_dir, layout.edited, trees),
            missing_folders(layout.state_dir, *layout.owned),
            self._graph_steps(context),
            Plan() if self.state == "present" else _keep_queue(layout),
        )

    def _uses_node(self, installed: Installed) -> bool:
        keys = self.options["config"] if self.state == "present" else installed.config_as_installed
        return keys.get("use_node") is not False

    def _tells_node(self, installed: Installed) -> bool:
        return self._uses_node(installed) and bool(self.options.get("register_with_node"))

    def _find_node(self, installed: Installed) -> NodeAccess:
        layout, node, move = self.layout, installed.wanted_node(self.options["config"]), installed.state.move
        refuse_links_back(move, layout.agent_dir, *layout.edited, *(folder.parent for folder in layout.owned))
        if not announces_old_node(node, move):
            return node
        if self.state == "present":
            raise DkgError(
                f"{node.dkg_home / 'api.port'} came from another home, and this account does not listen at "
                f"{node.url}. Nothing was changed. Start this account's own node and run again."
            )
        return replace(node, guessed=True)

    def _graph_steps(self, context: Context) -> list[Step]:
        is_unreachable = self._registration and self._registration.record is None
        if self.state != "present" or is_unreachable or not self._uses_node(context.installed):
            return []
        # A private graph of a team's name would keep the node out of that team.
        own = {context.config["context_graph"]}.difference(context.config["team_graphs"])
        graphs = self._run.graphs
        return [graphs.step(context.node, graph) for graph in graphs.find_missing(context.node, own, owner=self)]

    def _plan(self, look: _Look) -> Plan:
        # What is not installed cannot stay disconnected.
        state = "absent" if self.state != "present" and not look.adapter.is_installed else self.state
        whole, steps = self._plan_setup(look) if state == "present" else self._plan_removal(look, state)
        result = {"status": state, "restore": whole.restore, "displaced": whole.displaced, **whole.result}
        notes = [*whole.notes, *(whole.notes_on_change if steps else ())]
        return Plan(
            [*look.graph_steps, *look.agent_folder.tidy_up(), *whole.first, *steps], whole.problems, notes, result
        )

    def _plan_setup(self, look: _Look) -> tuple[Part, list[Step]]:
        """Intent first: the records, the backups, our files, and only then the developer's."""
        adapter, context, layout = look.adapter, look.adapter.context, self.layout
        installed, given, release = context.installed, self.options["config"], context.release
        self._refuse_setup(context)
        config, whole = adapter.config, Part.of(resource.install() for resource in adapter.resources)
        adapter.review(whole, "present")

        on_the_way = {folder for path in (layout.state, *whole.files) for folder in path.parents}
        created = [*self._created_folders(installed), *on_the_way.intersection(look.missing_folders)]
        state = {**installed.state.configured(layout.account.home, context.node, created, context.now), **whole.state}
        undo, unset = {**installed.undo, **whole.undo}, [key for key in KEPT_IF_UNSET if not given.get(key)]
        receipt = Receipt(release.version, release.digest, layout.policy.recorded(config), {}, unset)
        steps = [
            *installed.record_intent(state, undo, look.missing_folders),
            *whole.backups,
            *installed.write_receipt(receipt, whole.files),
            *installed.write_config(config),
            *whole.steps,
            *installed.write_undo({**undo, **whole.undo_afterwards}, after=undo),
            *installed.remove_own_releases(release.digest),
        ]
        # Changes inside our own folder need no write in the agent's.
        if not installed.exists or any(
            step.diff and Path(step.diff.subject).parent != layout.state_dir for step in steps
        ):
            look.agent_folder.require_writable()

        if self._registration:
            whole.problems += self._registration.problems
        elif self._uses_node(installed) and not context.node.token:
            whole.problems.append(str(node_api.no_token(context.node)))
        whole.problems += self._run.graphs.problems
        whole.notes += _policy_warnings(context, given)
        return whole, steps

    def _refuse_setup(self, context: Context) -> None:
        account = context.account
        context.installed.refuse_to_install_over(context.node)
        if account.obstacle:
            raise DkgError(
                f"Cannot install the release in {account.paths.data}, because {account.obstacle}. Nothing was changed. "
                "Remove the cause and run again."
            )
        if self.kind.needs_command and account.why_no_command:
            raise DkgError(f"{account.why_no_command} This agent runs through it. Clear that place and run again.")

    def _plan_removal(self, look: _Look, state: str) -> tuple[Part, list[Step]]:
        """A setup in reverse: the agent lets go of us, then the node, and only then do files go."""
        adapter, installed, layout = look.adapter, look.adapter.context.installed, self.layout
        resources = [one for stage in Stage for one in reversed(adapter.resources) if one.stage is stage]
        parts = [resource.remove() if state == "absent" else resource.disconnect() for resource in resources]
        whole, steps = Part.of(parts), list[Step]()
        adapter.review(whole, state)
        confirm = [resource.confirm_removal for resource in resources]
        for resource, part in zip(resources, parts):
            steps += _after(confirm, part.steps) if resource.stage is Stage.FILES else part.steps
        steps += look.kept_queue.steps

        if state == "absent":
            if layout.config.parent == layout.state_dir:
                installed.refuse_foreign_config()
            elif installed.has_foreign_config and adapter.is_installed:
                whole.notes_on_change.append(f"{layout.config} is not ours, and was left alone.")
            steps += _after(confirm, installed.delete(self._created_folders(installed)))
            whole.notes += look.kept_queue.notes
        elif installed.tree.has_folder(layout.state_dir):
            undo = {**installed.undo, **whole.undo}
            steps[:0] = installed.write_undo(undo)
            steps += installed.write_undo({**undo, **whole.undo_afterwards}, after=undo)
            steps += installed.write_state(
                {**(installed.state.stored or MARK), **whole.state, "status": "disconnected"}
            )
        if whole.restore != "noop" or (state == "absent" and installed.exists):
            look.agent_folder.require_writable()
        return whole, steps

    def _created_folders(self, installed: Installed) -> list[Path]:
        layout = self.layout
        candidates = (folder for path in (layout.state_dir, *layout.owned) for folder in path.parents)
        return installed.state.created_among(candidates, layout.agent_dir)


class Run:
    def __init__(self, account: Account, release: Release, adapter_of: Callable[[str], type[Adapter]]) -> None:
        self.account, self.release, self._adapter_of = account, release, adapter_of
        self.cache, self.graphs = Cache(), PersonalGraphs()
        self.files = AccountFiles(AccountPaths(account.home))  # read once the lock is held

    def converge(
        self, agents: Sequence[Json], parcel: Json | None, *, check_mode: bool, without_history: Collection[str] = ()
    ) -> list[Outcome]:
        """Every agent is planned before anything is written, so that a refusal leaves no trace.

        `parcel` is the organisation's knowledge. None leaves that as it is.
        """
        every = [Job(self._adapter_of(options["name"]), options, self) for options in agents]
        for job in every:
            with job.attempt():
                job.is_lacking = job.kind.is_lacking(job.layout, job.options) and job.state == "present"
        jobs = [job for job in every if not job.is_lacking]
        folders = [self.files.paths.data, *(job.layout.agent_dir for job in _unharmed(jobs))]
        with one_run_at_a_time(*folders):
            self.files = self._observe_account()
            for job in _unharmed(jobs):
                with job.attempt():
                    job.plan = job.look()
            present = [job for job in _unharmed(jobs) if job.state == "present"]
            others = self._other_agents(_unharmed(jobs)) if present else []
            installation = self._install_release(present, others, check_mode=check_mode)
            migration = installation and self._migrate_memory([*present, *others], installation, check_mode=check_mode)
            self._apply(_unharmed(jobs), check_mode=check_mode)
            if first := next(iter(present), None):
                _add_to(first, migration, is_before=True)
                _add_to(first, installation, is_before=True)
                for other in others if installation else ():
                    _add_to(first, other.carry(self, check_mode=check_mode))
            if parcel and first and installation:
                self._converge_knowledge(first, parcel, check_mode=check_mode)
            self._unlist([job for job in _unharmed(jobs) if job.state == "absent"], present, check_mode=check_mode)
        asking = [job for job in _unharmed(present) if job.options["config"].get("import_history")]
        self._import_history(
            [job for job in asking if job.options["name"] not in without_history], check_mode=check_mode
        )
        return [job.outcome for job in every]

    def _converge_knowledge(self, job: Job, parcel: Json, *, check_mode: bool) -> None:
        with job.attempt():
            _add_to(job, knowledge.converge(self.files.paths, self.release, parcel, check_mode=check_mode))

    def _import_history(self, jobs: list[Job], *, check_mode: bool) -> None:
        if jobs:
            with IMPORT_LOCK:  # each import adds to the time of every run
                from .history import import_history
                from .runtime import Runtime

            runtime, agents = (
                Runtime(self.account.home, self.release),
                [(job.layout, job.options["config"]) for job in jobs],
            )
            for job, plan in zip(jobs, import_history(runtime, agents, check_mode=check_mode)):
                _add_to(job, plan)

    def _observe_account(self) -> AccountFiles:
        return AccountFiles.observe(self.account.home, self.release.digest)

    def _converge_account(
        self, make_plan: Callable[[AccountFiles], Plan], first: AccountFiles, check_mode: bool
    ) -> Plan:
        plan = engine.look(lambda: first, make_plan)
        return plan if check_mode else engine.carry_out(plan, partial(engine.look, self._observe_account, make_plan))

    def _install_release(self, present: list[Job], others: list[_OtherAgent], *, check_mode: bool) -> Plan | None:
        """It comes first, since every loader, hook and unit names it. None if that failed, and with it the jobs."""
        if not present:
            return None
        connections = [one.layout.connection for one in (*present, *others)]  # type: ignore[attr-defined]
        try:
            return self._converge_account(
                lambda files: files.plan_setup(self.release, connections), self.files, check_mode
            )
        except DkgError as error:
            for job in present:
                job.error = error
            return None

    def _migrate_memory(self, agents: Sequence[Job | _OtherAgent], installation: Plan, *, check_mode: bool) -> Plan:
        """So that the first prompt after an upgrade finds its memory in the store."""
        paths, state_dirs = self.files.paths, [one.layout.state_dir for one in agents]
        # Release 1.0.0 may have left no file, since its memory was in the node alone.
        is_upgrade = installation.steps and any((folder / OWN_RELEASES).is_dir() for folder in state_dirs)
        if not (is_upgrade or earlier_files.earlier_files(paths, state_dirs)):
            return Plan()
        with IMPORT_LOCK:  # each import adds to the time of every run
            from .runtime import Runtime

        try:
            if not check_mode:
                Runtime(paths.home, self.release).call("migrate_memory", {})
        except DkgError as error:
            return Plan(notes=[f"The memory of the earlier release stays where it is, for the next session. {error}"])
        return Plan([Step(f"take the memory of the earlier release into {paths.store}", [])])

    def _apply(self, jobs: list[Job], *, check_mode: bool) -> None:
        changed: set[type[Adapter]] = set()
        for job in () if check_mode else jobs:
            with job.attempt():
                # Folders of one agent bear on each other, as the ports of Hermes' profiles do.
                plan = job.look() if job.kind in changed else job.plan
                changed.update([job.kind] if plan.steps else [])
                job.plan = engine.carry_out(plan, job.look)

    def _unlist(self, removed: list[Job], present: list[Job], *, check_mode: bool) -> None:
        if removed:
            leaving, staying = ([job.layout.connection for job in jobs] for jobs in (removed, present))
            with removed[-1].attempt():
                files = self.files if check_mode else self._observe_account()
                keeps_store = StoreFiles(files.paths.store).holds_memory
                files_of_leavers = {one.state for one in leaving}
                is_last = not staying and all(one.state in files_of_leavers for one in files.connections.values())
                if is_last and keeps_store and StoreFiles(files.paths.store).knowledge_ids():
                    self._converge_knowledge(removed[-1], knowledge.NONE, check_mode=check_mode)
                removal = partial(
                    AccountFiles.plan_removal, connections=leaving, staying=staying, keeps_store=keeps_store
                )
                plan = self._converge_account(removal, files, check_mode)
                _add_to(removed[-1], plan)

    def _other_agents(self, jobs: list[Job]) -> list[_OtherAgent]:
        """The account's connected agents that no job covers, and that are not on this release yet."""
        covered, others = {os.path.realpath(job.layout.state_dir) for job in jobs}, []
        for agent, _profile, state_dir in installs_in(self.account.home):
            receipt = disk.read_object(state_dir / "installed.json")
            is_listed = any(one.state.parent == state_dir for one in self.files.connections.values())
            is_behind = bool(receipt) and (receipt.get("release") != self.release.digest or not is_listed)
            if is_behind and os.path.realpath(state_dir) not in covered:
                covered.add(os.path.realpath(state_dir))
                with suppress(DkgError):  # one that this release does not know, or that is not this account's
                    kind = self._adapter_of(agent)
                    others.append(
                        _OtherAgent(kind, kind.locate(self.account, {kind.folder_option: str(state_dir.parent)}))
                    )
        return others


class _OtherAgent(NamedTuple):
    """An agent that a run is not for. It gets the new release's loaders, and none of its settings change."""

    kind: type[Adapter]
    layout: Layout

    def carry(self, run: Run, *, check_mode: bool) -> Plan:
        look = partial(engine.look, partial(self._observe, run), self._plan)
        try:
            plan = look() if check_mode else engine.carry_out(look(), look)
        except (DkgError, OSError) as error:
            cause = Outcome.of_error(error).failure
            return Plan(notes=[f"The agent in {self.layout.agent_dir} stays on its earlier release. {cause}"])
        return Plan(plan.steps, notes=[*plan.problems, *plan.notes])

    def _observe(self, run: Run) -> tuple[Context, list[Resource] | None]:
        installed = Installed.observe(self.layout)
        context = Context("present", {}, installed, run.files, run.release, installed.node(), run.cache)
        if installed.state.is_disconnected or not installed.tree.has_folder(self.layout.state_dir):
            return context, None
        if former := installed.state.former_place:
            raise DkgError(f"It was set up in {former}. {self.layout.rerun}")
        return context, self.kind.loaders(context)

    def _plan(self, observed: tuple[Context, list[Resource] | None]) -> Plan:
        context, loaders = observed
        installed, release, old = context.installed, context.release, context.installed.receipt
        if loaders is None or old is None:
            return Plan()
        whole = Part.of(resource.install() for resource in loaders)
        trees = (installed.tree, *(resource.tree for resource in loaders))
        receipt = old._replace(
            version=release.version, release=release.digest, is_carried=old.is_carried or context.changes_release
        )
        # The receipt comes last here, since it is what tells the next run that this agent has been moved.
        steps = [
            *(file_steps.remove(path) for tree in trees for path in tree if disk.is_temporary(path.name)),
            *(installed.write_state({**installed.state.stored, **whole.state}) if installed.state.stored else ()),
            *whole.steps,
            *installed.remove_own_releases(release.digest),
            *installed.write_receipt(receipt, whole.files),
        ]
        closed = {} if old.is_carried else open_by_default({}, old.config)
        notes = [*whole.notes, *whole.notes_on_change, *closing_warnings(self.layout.connection.role, closed)]
        summary = f"move the agent in {self.layout.agent_dir} to release {release.digest}"
        return Plan(list(file_steps.merged(summary, steps)), whole.problems, notes if steps else [])


def _unharmed(jobs: Iterable[Job]) -> list[Job]:
    return [job for job in jobs if job.error is None]


def _add_to(job: Job, plan: Plan | None, *, is_before: bool = False) -> None:
    """What is done for the whole account is reported with one of its agents."""
    if plan is None:
        return
    job.plan.steps = [*plan.steps, *job.plan.steps] if is_before else [*job.plan.steps, *plan.steps]
    job.plan.notes += plan.notes
    if isinstance(job.error, DkgError):
        job.error.done = [*(step.summary for step in plan.steps), *job.error.done]


def _after(actions: Sequence[Action], steps: Iterable[Step]) -> list[Step]:
    return [replace(step, actions=[*actions, *step.actions]) for step in steps]


def _policy_warnings(context: Context, given: Json) -> Iterator[str]:
    """Of what a run opens, and of what an upgrade or a takeover closes, only because a key is unset."""
    installed, receipt = context.installed, context.installed.receipt
    role, on_host = installed.layout.connection.role, installed.config_in_force
    before, is_carried = receipt.config if receipt else on_host, bool(receipt and receipt.is_carried)
    yield from opening_warnings(role, given, on_host)
    if before and (context.changes_release or is_carried):
        by_default = {} if is_carried else open_by_default(given, before)  # the run that carried it has said so
        yield from closing_warnings(role, {**open_switches(given, before), **by_default})


def _keep_queue(layout: Layout) -> Plan:
    """That of an earlier release, which only a setup takes into the store."""
    queue = layout.unsent
    if not (waiting := len(earlier_files.queued(layout.agent_dir))):
        return Plan()
    is_stageable = not os.path.lexists(queue / disk.GITIGNORE) and disk.is_writable(queue)
    note = (
        f"{waiting} unsent write(s) of an earlier release are kept in {queue}. "
        "They are stored once the adapter is back; delete that folder to discard them."
    )
    step = Step(f"keep {queue} out of git", [partial(disk.make_ignored_folder, queue)])
    return Plan([step] * is_stageable, notes=[note])
