"""Noticing a laptop that has gone. Left alone, ssh waits on its open connection until TCP gives up."""

from __future__ import annotations

from ansible.plugins.connection import ConnectionBase

# ssh takes the first value that it is given, so the operator's own ssh_args and ssh_common_args win.
_KEEPALIVE = "-o ServerAliveInterval=10 -o ServerAliveCountMax=2"


def keep_alive(connection: ConnectionBase) -> None:
    if connection.transport == "ssh":
        own = connection.get_option("ssh_extra_args") or ""
        if _KEEPALIVE not in own:
            connection.set_option("ssh_extra_args", f"{own} {_KEEPALIVE}")
