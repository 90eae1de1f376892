"""`hermes dkg status` and `hermes dkg sync`. Hermes ignores a returned number, so a failure is a SystemExit."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from dkg_runtime.errors import DkgError
from dkg_runtime.memory.facts import Facts
from dkg_runtime.memory.outbox import Outbox
from dkg_runtime.tools.table import TOOLS

from . import tools, writes
from .profile import Profile

_PATIENCE_SECONDS = 5


def declare(parser: ArgumentParser) -> None:
    verbs = parser.add_subparsers(dest="dkg_verb")
    verbs.add_parser("status", help="Show the node, the memory and what waits to be sent")
    verbs.add_parser("sync", help="Send the writes that wait for the node")


def run(arguments: Namespace) -> None:
    profile = Profile.current()
    try:
        (_sync if arguments.dkg_verb == "sync" else _status)(profile)
    except DkgError as error:
        raise SystemExit(str(error)) from None


def _status(profile: Profile) -> None:
    settings = profile.settings()
    node = settings.node(_PATIENCE_SECONDS)
    print(f"Profile: {profile.name}, {'tools only' if profile.is_tools_only else 'memory provider'}")
    print(f"Tools:   {len(tools.offered(profile))} of {len(TOOLS)} offered")
    print(f"Unsent:  {len(Outbox(settings).waiting())}", flush=True)
    status = node.call("GET", "/api/status")
    print(f"Node:    {status.get('name')} at {node.access.url}, peer {status.get('peerId')}", flush=True)
    facts = Facts(settings, node).read()[0]
    print(f"Memory:  {len(facts)} fact(s) in {settings.context_graph}/{settings.memory_assertion}")


def _sync(profile: Profile) -> None:
    if failure := writes.deliver(profile.settings()):
        raise failure
    print("Nothing waits for the node.")
