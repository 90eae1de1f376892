"""What a session tells the developer unasked: what is kept, once for each policy, and of each new rejection."""

from __future__ import annotations

from urllib.parse import urlsplit

from .. import disk
from ..memory.outbox import Outbox
from ..ownership import FORMAT_VERSION
from ..settings import Settings
from .status import describe_rejections, policy_of


def take_notices(settings: Settings, command: str) -> list[str]:
    """Each is given once, so call this only where the developer will see them. `command` is the session's own."""
    path, outbox = settings.state_path.with_name("notices.json"), Outbox(settings)
    told = disk.read_object(path)
    newest_rejection = max((one.name for one in outbox.rejected()), default=None)
    now = {"formatVersion": FORMAT_VERSION, "policy": policy_of(settings), "rejection": newest_rejection}
    if told == now:
        return []
    notices = [
        told.get("policy") != now["policy"] and _what_is_kept(settings, command),
        told.get("policy") != now["policy"] and _what_is_shared(settings, command),
        told.get("rejection") != newest_rejection and describe_rejections(outbox),
    ]
    disk.write(path, disk.dump_json(now))
    return [f"DKG memory: {notice}" for notice in notices if notice]


def _what_is_shared(settings: Settings, command: str) -> str | None:
    if not settings.team_graphs:
        return None
    return (
        f"this agent also recalls what members share in {', '.join(settings.team_graphs)}. They see only "
        f"the facts that you share with `{command} share`, or that an agent saves for the team."
    )


def _what_is_kept(settings: Settings, command: str) -> str:
    url = settings.access.url
    is_local = urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")
    where = "on this machine's DKG node" if is_local else f"on the DKG node at {url}"
    more = f"`{settings.account.typed_command} status` shows the rules."
    if not policy_of(settings)["store_turns"]:
        return (
            f"this agent stores no conversation, only the facts that it chooses to save, {where}.\n"
            f"`{command} list` shows them, `{command} exclude` stops that for this project, and {more}"
        )
    return (
        f"your prompts and the answers are kept, with secrets masked, {where}, where your agents can recall them.\n"
        f"`{command} pause` stops that, `{command} exclude` stops it for this project, and {more}"
    )
