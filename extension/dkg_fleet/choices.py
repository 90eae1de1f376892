"""What the developer has chosen: when storing was paused, and which folders are excluded. No playbook changes it."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from .shared import disk
from .shared.disk import folder_lock
from .shared.errors import DkgError
from .shared.ownership import FORMAT_VERSION
from .shared.paths import AccountPaths
from .shared.text import Json

_FILE_NAME = "choices.json"
_LOCK_SECONDS = 5


class Pause(NamedTuple):
    """In Unix seconds."""

    start: float
    end: float = math.inf


class Choices:
    def __init__(self, pauses: Iterable[Pause] = (), excluded: Iterable[Path] = ()) -> None:
        self.pauses = list(pauses)  # past ones too, so that no import brings their turns in
        self.excluded = list(excluded)

    @classmethod
    def read(cls, account: AccountPaths) -> Choices:
        """A file that cannot be understood is an error, since it may hold a pause."""
        path = account.config / _FILE_NAME
        content = disk.read(path, 16 * disk.MIB)
        stored: Json = {"formatVersion": FORMAT_VERSION} if content is None else disk.load_object(content) or {}
        try:
            pauses = [Pause(float(one["from"]), float(one.get("until", math.inf))) for one in stored.get("pauses", [])]
            excluded = stored.get("excluded", [])
            if stored["formatVersion"] == FORMAT_VERSION and isinstance(excluded, list):
                return cls(pauses, [account.home / folder.removeprefix("~/") for folder in excluded])
        except (KeyError, TypeError, ValueError, AttributeError):
            pass
        raise DkgError(f"{path} is damaged or from a newer release, so no turn is stored. Mend it, or delete it.")

    @classmethod
    @contextmanager
    def editing(cls, account: AccountPaths) -> Iterator[Choices]:
        if account.data.is_dir() and not account.config.parent.exists():
            account.made_config_parent.touch(disk.PRIVATE_FILE)
        account.config.mkdir(disk.PRIVATE_FOLDER, parents=True, exist_ok=True)
        with folder_lock(account.config, _LOCK_SECONDS):
            choices = cls.read(account)
            yield choices
            if choices.pauses or choices.excluded:
                disk.write_object(account.config / _FILE_NAME, choices._stored(account.home))
            else:
                disk.remove(account.config / _FILE_NAME)

    @property
    def current_pause(self) -> Pause | None:
        """Its start plays no part, so that it holds when the clock is set back."""
        return next((pause for pause in self.pauses if pause.end > time.time()), None)

    def forbid(self, start: float, end: float) -> bool:
        """Whether storing is paused now, or was at any moment between these two."""
        return bool(self.current_pause) or any(start < pause.end and pause.start <= end for pause in self.pauses)

    def _stored(self, home: Path) -> Json:
        pauses = [{"from": start, **({} if end == math.inf else {"until": end})} for start, end in self.pauses]
        # Relative to the home, so that they hold when it is moved.
        excluded = [f"~/{one.relative_to(home)}" if one.is_relative_to(home) else str(one) for one in self.excluded]
        return {"formatVersion": FORMAT_VERSION, "pauses": pauses, "excluded": excluded}
