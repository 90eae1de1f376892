"""Starting a node, waiting for it, and stopping it for good."""

from __future__ import annotations

import os
import signal
from contextlib import suppress
from dataclasses import dataclass, field

from .._setup.node import PersonalGraphs
from .._shared.errors import DkgError
from .commands import Commands
from .config import NodeConfig
from .daemon import Daemon

# `dkg start` itself waits for up to 15 seconds.
_COMMAND_SECONDS = 20


@dataclass(frozen=True)
class Control:
    commands: Commands
    timeout: float
    version: str | None  # that a started node has to report
    graphs: PersonalGraphs = field(default_factory=PersonalGraphs)

    @property
    def _log(self) -> str:
        return str(self.commands.dkg_home / "daemon.log")

    def wait_for_boot(self, daemon: Daemon) -> Daemon:
        """Until it answers, or its supervisor gives up."""
        daemon = daemon.wait_until(lambda now: now.answers or not now.is_running, self.timeout)
        if daemon.is_running and not daemon.answers:
            raise self._no_answer(daemon, self._log)
        return daemon

    def start_detached(self, config: NodeConfig) -> None:
        # Its status proves nothing: it is 0 once there is a worker, and 1 after 15 seconds of a boot that goes on.
        failure = self.commands.run("dkg", "start", timeout=_COMMAND_SECONDS + self.timeout).failure
        daemon = self.wait_for_boot(Daemon.observe(config))
        if not daemon.answers:
            raise DkgError(f"{failure or 'The node ended while it was starting.'} See {self._log}.")
        self._finish_start(daemon)

    def confirm_service(self, config: NodeConfig, where_logs_are: str) -> None:
        """The manager tries again after each failure, so only the time limit ends the wait."""
        daemon = Daemon.observe(config).wait_until(lambda now: now.answers, self.timeout)
        if not daemon.answers:
            raise self._no_answer(daemon, f"{self._log} and {where_logs_are}")
        self._finish_start(daemon)

    def stop(self, config: NodeConfig) -> None:
        """By SIGTERM, the node's clean shutdown. `dkg stop` reaches only a worker that answers, and no supervisor."""
        daemon, failure, signalled = Daemon.observe(config), None, set()
        if daemon.answers and not daemon.processes:
            seconds = _COMMAND_SECONDS + self.timeout
            failure = self.commands.run("dkg", "stop", timeout=seconds, api_port=daemon.port).failure

        def has_ended(now: Daemon) -> bool:
            for process in now.processes:  # a supervisor may have started one more worker
                if process.pid not in signalled:
                    signalled.add(process.pid)
                    with suppress(ProcessLookupError):
                        os.kill(process.pid, signal.SIGTERM)
            return not now.is_running

        daemon = daemon.wait_until(has_ended, 0 if failure else self.timeout)
        if daemon.is_running:
            pids = "".join(f" Its process {process.pid} was not killed." for process in daemon.processes)
            cause = failure or f"The node was still running {self.timeout:g} seconds after it was told to stop.{pids}"
            raise DkgError(f"{cause} See {self._log}.")

    def _finish_start(self, daemon: Daemon) -> None:
        """Creating the graph is part of a start, since check mode cannot ask a stopped node whether it has one."""
        for graph in self.graphs.find_missing(daemon.access):
            self.graphs.create(daemon.access, graph)
        if self.version not in (None, daemon.version):
            raise DkgError(
                f"The node was started with the dkg command of {self.version}, but runs "
                f"{daemon.version or 'an unknown version'}. It may prefer a release of its own in "
                f"{daemon.dkg_home / 'releases'}: see `dkg doctor` and {self._log}."
            )

    def _no_answer(self, daemon: Daemon, logs: str) -> DkgError:
        return DkgError(
            f"The node did not answer at {daemon.url}/api/status within {self.timeout:g} seconds. See {logs}."
        )
