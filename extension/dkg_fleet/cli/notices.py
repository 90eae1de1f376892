"""What a session tells the developer unasked: what is kept, once for each policy, and of each new rejection."""

from __future__ import annotations

import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit

from .. import desktop
from ..settings import LOOPBACK_HOSTS, Settings
from ..shared.disk import folder_lock
from ..shared.errors import DkgError
from ..store.database import BRIEF_SECONDS, BusyError, store_of
from ..store.notes import TOLD
from ..sync.backlog import Backlog
from .status import describe_refusals, policy_of

_TITLE = "DKG memory"


def take_notices(settings: Settings, command: str, *, names_agent: bool = False) -> list[str]:
    """Each is given once, so call this only where the developer will see them. `command` is the session's own."""
    store, note = store_of(settings.account), settings.note_name(TOLD)
    told, backlog = store.read(
        lambda tables: (tables.note(note) or {}, Backlog.of(tables, settings.node_key, [settings.name]))
    )
    now = {"policy": policy_of(settings), "rejection": max(backlog.refused, default=None)}
    if all(told.get(key) == value for key, value in now.items()):
        return []
    notices = _describe_policy(settings, command) if told.get("policy") != now["policy"] else []
    if "store_work" not in told.get("policy", {}):  # the first, at least since an upgrade
        notices += _offer_of_history(settings)
    if told.get("rejection") != now["rejection"] and backlog.refused:
        notices.append(describe_refusals(backlog))
    with suppress(BusyError):  # then the next session shows them too
        store.write(lambda tables: tables.set_note(note, now), time.monotonic() + BRIEF_SECONDS)
    return [f"{_title_for(settings) if names_agent else _TITLE}: {notice}" for notice in notices]


def notify_desktop(settings: Settings) -> None:
    """For a session that has no place for the notice, which stays due for the next one that has.

    It may take seconds, and never fails. A rejection may quote a conversation, so it is kept off a locked screen.
    """
    if settings.is_ephemeral:
        return
    store, note, policy = store_of(settings.account), settings.note_name(TOLD), policy_of(settings)
    with suppress(DkgError, OSError), folder_lock(settings.path, 0):  # sessions that start together raise only one
        told = store.read(lambda tables: tables.note(note)) or {}
        if policy in (told.get("policy"), told.get("desktop")):
            return
        command, is_first = settings.account.typed_command, not told.keys() & {"policy", "desktop"}
        text = "\n".join([*_describe_policy(settings, command), *_offer_of_history(settings) * is_first])
        if desktop.notify(_title_for(settings), text[0].upper() + text[1:]):
            store.write(lambda tables: tables.set_note(note, {**(tables.note(note) or {}), "desktop": policy}))


def notify_desktop_soon(settings: Settings) -> None:
    """In the background, so that no prompt waits for the desktop."""
    threading.Thread(target=notify_desktop, args=(settings,), name="dkg-notice", daemon=True).start()


def _title_for(settings: Settings) -> str:
    return f"{_TITLE} in {settings.name}"


def _describe_policy(settings: Settings, command: str) -> list[str]:
    return list(filter(None, [_what_is_kept(settings, command), _what_is_shared(settings, command)]))


def _offer_of_history(settings: Settings) -> list[str]:
    if not policy_of(settings)["store_turns"]:
        return []
    if settings.import_history:
        return ["the operator has your past sessions imported too, by the same rules."]
    return [f"past sessions are not in memory. `{settings.account.typed_command} import --history` offers to add them."]


def _what_is_shared(settings: Settings, command: str) -> str | None:
    if not settings.team_graphs:
        return None
    return (
        f"this agent also recalls what members share in {', '.join(settings.team_graphs)}. They see only "
        f"the facts that you share with `{command} share`, or that an agent saves for the team."
    )


def _what_is_kept(settings: Settings, command: str) -> str:
    url = settings.access.url
    is_local = urlsplit(url).hostname in LOOPBACK_HOSTS
    where = "on this machine" if is_local or not settings.use_node else f"on this machine and on the DKG node at {url}"
    more = f"`{settings.account.typed_command} status` shows the rules."
    if not policy_of(settings)["store_turns"]:
        return (
            f"this agent stores no conversation, only the facts that it chooses to save, {where}.\n"
            f"`{command} list` shows them, `{command} exclude` stops that for this project, and {more}"
        )
    work = "So are the commands, their error lines and the paths that were changed, but never on a node.\n"
    return (
        f"your prompts and the answers are kept, with secrets masked, {where}, where your agents can recall them.\n"
        f"{work * settings.store_work}"
        f"`{command} pause` stops that, `{command} exclude` stops it for this project, and {more}"
    )
