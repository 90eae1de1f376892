"""An edit of the facts, from a session: allowed, checked and masked, and then made or queued."""

from __future__ import annotations

from dataclasses import replace

from ..choices import Choices
from ..settings import Settings
from ..shared import clock
from ..shared.errors import DkgError, GuardError, NodeUnavailableError
from ..shared.text import Json
from ..store.edits import BadEditError, Edit
from ..store.facts import Facts
from ..sync.mirror.opening import index_of
from ..sync.mirror.view import displaced_in_index
from ..sync.outbox import Outbox
from .consent import why_nothing_is_stored
from .known_secrets import known_secrets
from .secrets.patterns import MASK

MASKED_NOTE = {"masked": f"What looked like a secret was replaced by {MASK}. Secrets are never stored."}


def require_consent(settings: Settings) -> None:
    if reason := why_nothing_is_stored(settings, Choices.read(settings.account)):
        raise GuardError(f"This was not stored: {reason}.")


def permitted_edit(settings: Settings, arguments: Json) -> Edit:
    edit = Edit.checked(arguments, known_secrets(settings))
    if edit.action != "remove":
        require_consent(settings)
    return replace(edit, project=settings.repository, made_at=clock.unix_ms(clock.now()))


def remember(settings: Settings, arguments: Json) -> Json:
    edit = permitted_edit(settings, arguments)
    try:
        result = Facts(settings, settings.node()).apply(edit)
    except NodeUnavailableError as error:
        if not settings.queues_facts:
            raise
        _require_one_fact(settings, edit)
        Outbox(settings).put_edit(edit)
        result = {"success": True, "queued": True, "note": f"It is saved, and reaches the node later. {error}"}
    return {**result, **(MASKED_NOTE if edit.was_masked else {})}


def _require_one_fact(settings: Settings, edit: Edit) -> None:
    """As far as the index knows, since the model will not see how a queued edit ends."""
    try:
        if edit.sought:
            index_of(settings).read(lambda tables: displaced_in_index(edit, settings, tables))
    except BadEditError:
        raise
    except DkgError:
        pass  # without an index, the edit is judged when it is sent
