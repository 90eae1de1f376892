"""The Prime Agent that PRIME_AGENT_BIN names, in a terminal, with a developer at the keys."""

import contextlib
import os
import pty
import subprocess
import termios
import threading
import time

from dkg_fleet.service import daemon
from dkg_fleet.service.roster import Workers

from tests.support.agents import launch, wait_for

_SUBMIT = {"steer": "\r", "followUp": "\x1b\r"}


@contextlib.contextmanager
def terminal(home, model_url, *arguments):
    keyboard, device = pty.openpty()
    termios.tcsetwinsize(device, (40, 120))
    with launch(home, model_url, *arguments) as options:
        options["env"]["TERM"] = "xterm"
        process = subprocess.Popen(**options, stdin=device, stdout=device, stderr=device, start_new_session=True)
        os.close(device)
        yield Terminal(home, process, keyboard)
    process.wait()
    os.close(keyboard)


class Terminal:
    def __init__(self, home, process, keyboard):
        self.process, self.screen = process, ""
        self._keyboard, self._workers = keyboard, Workers(home.agent_dir)
        threading.Thread(target=self._watch, daemon=True).start()
        wait_for(lambda: self.listed and self.listed.clients and "scripted" in self.screen, "the agent's prompt")

    @property
    def listed(self):
        """The session, as its daemon lists it."""
        for worker in self._workers.read():
            with contextlib.suppress(daemon.DaemonGoneError), daemon.connect(worker.socket_path) as connection:
                return next(iter(connection.sessions()), None)
        return None

    @property
    def id(self):
        return self.listed.address.session_id

    def type(self, text, behavior="followUp"):
        shown = len(self.screen)
        self._press(f"\x1b[200~{text}\x1b[201~")
        wait_for(lambda: text.split()[-1] in self.screen[shown:], "the typed text")
        shown, was_busy = len(self.screen), self.listed.is_busy
        self._press(_SUBMIT[behavior if was_busy else "steer"])
        if was_busy:
            label = "Steering" if behavior == "steer" else "Follow-up"
            wait_for(lambda: label in self.screen[shown:], "the prompt to be queued")

    def interrupt(self):
        self._press("\x1b")
        time.sleep(1)  # a second Escape within half a second opens the session tree

    def _press(self, keys):
        os.write(self._keyboard, keys.encode())

    def _watch(self):
        with contextlib.suppress(OSError):
            while output := os.read(self._keyboard, 65536):
                self.screen += output.decode(errors="replace")
