"""What is particular to OpenCode. One plugin of ours adds the hooks and the server, so no file of theirs is edited."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, suppress

from .._setup.owned_file import OwnedFile
from .._setup.resources import Context, Resource
from .._shared.connections import OPENCODE, SERVER_NAME, opencode_database
from .._shared.errors import Fault
from .hook_agent import HookAgent


class OpenCode(HookAgent):
    agent = OPENCODE
    package = "opencode-ai"
    own_files = (f"plugins/{SERVER_NAME}.js",)

    @classmethod
    def loaders(cls, context: Context) -> list[Resource]:
        return [OwnedFile(context, context.installed.layout.owned[0], context.release.files["opencode/plugin.js"])]

    def declare(self) -> list[Resource]:
        return self.loaders(self.context)

    def version_faults(self, version: str) -> Iterator[Fault]:
        if not version.startswith(("0", "1.")):
            yield Fault(
                f"OpenCode {version} does not load a plugin that was written for version 1, so it has no memory.",
                "Install OpenCode 1, or look for a newer dkg.fleet.",
            )

    def last_version(self) -> str | None:
        """Of its last session. Its installer's program has no package beside it."""
        import sqlite3

        address = f"{opencode_database(self.layout.account.home).as_uri()}?immutable=1"
        with suppress(sqlite3.Error), closing(sqlite3.connect(f"{address}&mode=ro", uri=True)) as database:
            for (version,) in database.execute("SELECT version FROM session ORDER BY time_created DESC LIMIT 1"):
                return str(version)
        return None
