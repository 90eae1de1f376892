"""A desktop that notes its notifications: stand-ins for the programs that raise one on Linux and on macOS."""

import os

from tests.support.homes import write

_PROGRAM = """#!/bin/sh
cd "{folder}" || exit 1
while [ -e hangs ]; do sleep 0.05; done
[ -e fails ] && echo >> failures && exit 1
printf '%s\\n' "$*" > "$$.tmp" && mv "$$.tmp" "$$.shown"
"""


class Desktop:
    def __init__(self, home):
        self._folder = home.path.parent / "desktop"
        for name in ("busctl", "osascript"):
            write(self._folder / name, _PROGRAM.format(folder=self._folder), 0o755)
        # While one of the first two exists, the programs behave so.
        self.hangs, self.fails, self.failures = (self._folder / name for name in ("hangs", "fails", "failures"))
        path = f"{self._folder}{os.pathsep}{home.environ()['PATH']}"
        self.variables = {"PATH": path, "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self._folder}/no-bus"}

    @property
    def shown(self):
        return [path.read_text() for path in self._folder.glob("*.shown")]
