"""A real coding agent's interactive session, in a pseudo-terminal.

with Terminal(program, cwd) as terminal:
    terminal.wait_for("DKG memory")
    terminal.enter("/compact")
"""

import contextlib
import os
import pty
import re
import signal
import subprocess
import sys
import termios
import threading
import time

from tests.support.agents import wait_for
from tests.support.coding_agents import closed_proxy

_AT_A_TERMINAL = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"
_OPENING = {
    "claude": [("past sessions are not in memory", "")],
    "codex": [("scripted default", "")],
    "gemini": [("past sessions are not in memory", "")],
    "copilot": [("Do you trust the files", "\r"), ("Interactive", "")],
    "opencode": [("1 MCP", "")],
}
_CONTROL = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P_].*?(?:\x07|\x1b\\)|.)")


class Terminal(contextlib.ExitStack):
    def __init__(self, program, cwd):
        super().__init__()
        self._printed, self._entered_at = b"", 0
        program.trust(cwd)
        proxies = self.enter_context(closed_proxy())
        environment = program.home.environ(**proxies, **program.variables, TERM="xterm-256color")
        self._descriptor, device = pty.openpty()
        termios.tcsetwinsize(device, (60, 240))
        # The hook tells a watched session by its controlling terminal.
        command = [sys.executable, "-c", _AT_A_TERMINAL, *program.interactive]
        self._process = subprocess.Popen(command, stdin=device, env=environment, cwd=cwd)
        os.close(device)
        threading.Thread(target=self._read, daemon=True).start()
        self.callback(self._end)
        for sign, keys in _OPENING[program.name]:
            self.wait_for(sign)
            self.press(keys)

    def has_shown(self, text, since=0):
        """Spaces do not count, since a program may move the cursor in their place."""
        printed = _CONTROL.sub("", self._printed[since:].decode(errors="replace"))
        return "".join(text.split()) in "".join(printed.split())

    def wait_for(self, text):
        """Until it has been printed since the last line was entered."""
        wait_for(lambda: self.has_shown(text, self._entered_at), f"{text!r} on the screen")

    def press(self, keys):
        os.write(self._descriptor, keys.encode())

    def operate(self, keys, sign):
        self._entered_at = len(self._printed)
        self.press(keys)
        self.wait_for(sign)
        time.sleep(0.5)  # a key right after others is taken for a part of a paste

    def enter(self, text):
        self.operate(text, text[-3:])
        self.press("\r")

    def _read(self):
        with contextlib.suppress(OSError):
            while printed := os.read(self._descriptor, 65536):
                self._printed += printed

    def _end(self):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        os.close(self._descriptor)
