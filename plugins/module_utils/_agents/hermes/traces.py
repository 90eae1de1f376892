"""Our edits in files that the profile's own state does not account for: a clone's, or those from a backup."""

from __future__ import annotations

from contextlib import suppress

from ..._edit.json_document import DocumentError
from ..._edit.user_file import UserFile
from ..._edit.yaml_document import YamlDocument
from ..._install.backups import Backup
from ..._install.state import SetupState
from ..._runtime import disk
from ..._runtime.errors import DkgError
from ..._runtime.text import Json, as_object
from . import env, settings
from .layout import Layout
from .overlay import readable_part
from .settings import NAME, Settings


def may_be_in(layout: Layout) -> bool:
    """A quick look that parses nothing. The mark in our keys holds the name too."""
    return any(NAME.encode() in readable_part(path) for path in (layout.settings, layout.env))


def names_us(current: Settings) -> bool:
    document = current.parsed
    return isinstance(document, YamlDocument) and (settings.is_selected(document) or settings.is_enabled(document))


def inherited(layout: Layout, state: SetupState, current: Settings, env_file: UserFile) -> Json:
    """The parts `env` and `undo` of the state, where there is more to know than it holds."""
    own, key = as_object(state.stored.get("env")), _key_in(env_file)
    parts: Json = {}
    source = None
    if key and env.wrote(own, env.KEY, key):
        if state.former_dir:
            parts["env"] = env.inheriting(own, key, {})
    elif key:
        source = _state_that_made(key, layout)
        if source:
            parts["env"] = env.inheriting(source["env"], key, own)
        elif key.startswith(env.KEY_MARK):
            parts["env"] = env.reconstructed(env_file, own)
    knows_nothing = not state.stored and Backup.newest(layout.settings).path is None
    if names_us(current) and not state.stored.get("undo") and (source or knows_nothing):
        parts["undo"] = as_object(source.get("undo")) if source else _undo_of_default_profile(layout)
    return parts


def _key_in(env_file: UserFile) -> str:
    """We never write through a link, so a key behind one is not ours to replace or to take back."""
    with suppress(DkgError):  # the run that has to edit it says what is wrong
        return "" if env_file.is_link else env.parse(env_file).values.get(env.KEY, "")
    return ""


def _state_that_made(key: str, layout: Layout) -> Json | None:
    states = (disk.read_object(Layout(layout.account, home).state) for home in layout.other_profiles())
    return next((state for state in states if env.wrote(as_object(state.get("env")), env.KEY, key)), None)


def _undo_of_default_profile(layout: Layout) -> Json:
    """That is what Hermes clones unless it is told otherwise. Once we are out of it, its backup is all that is left."""
    default = Layout(layout.account, layout.root)
    if undo := as_object(disk.read_object(default.state).get("undo")):
        return undo
    original = settings.parse(Backup.newest(default.settings).content or b"")
    with suppress(DocumentError):
        if isinstance(original, YamlDocument) and original.value and not settings.is_selected(original):
            return {"provider": settings.select(original)[1]._asdict()}
    return {}
