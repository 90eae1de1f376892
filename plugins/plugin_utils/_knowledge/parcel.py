"""From dkg_knowledge to what travels with a module call."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ansible import constants
from ansible.errors import AnsibleError

from ...module_utils._setup.module import pack
from ...module_utils._shared import disk
from ...module_utils._shared.errors import DkgError
from ...module_utils._shared.knowledge import digest_of
from .._from_text import as_list
from .._variables import Variables
from .checks import refuse_secrets, refuse_too_much_pinned
from .files import convention_in, files_in, text_in


class Parcel(NamedTuple):
    digest: str
    packed: str


def places_of(variables: Variables, given: object) -> list[str]:
    """Each is absolute, or is found beside the inventory, beside the playbook or in the current folder."""
    bases = [*filter(None, map(variables.get, ("inventory_dir", "playbook_dir"))), os.getcwd()]
    places = []
    for name in map(str, as_list(given, "dkg_knowledge")):
        candidates = (os.path.normpath(os.path.join(base, os.path.expanduser(name))) for base in bases)
        if not name or not (place := next(filter(os.path.exists, candidates), None)):
            raise DkgError(f"dkg_knowledge names {name!r}, which is in none of {', '.join(dict.fromkeys(bases))}.")
        places.append(place)
    return places


def parcel_for(variables: Variables) -> Parcel:
    return parcel_of(places_of(variables, variables.get("dkg_knowledge")))


def parcel_of(places: Iterable[str]) -> Parcel:
    """A task of the same run may have changed a file, so only the work after the reading is spared."""
    return _parcel(tuple((name, path, text_in(path)) for name, path in files_in(list(places)).items()))


def check_every_host(variables: Variables) -> bool:
    """So that one group's mistake stops the run before any host is touched."""
    seen: list[object] = []
    for own in (variables, *map(variables.of_host, variables.raw["ansible_play_hosts_all"])):
        if (raw := own.raw.get("dkg_knowledge")) and raw not in seen and own.state_of("dkg") == "present":
            seen.append(raw)
            with suppress(AnsibleError):  # it may need what only the play defines, and the role checks it then
                parcel_for(own)
    return True


@cache
def _parcel(files: tuple[tuple[str, str, str], ...]) -> Parcel:
    """Each host's task is a fork, so the first leaves it in the run's own folder, which Ansible deletes."""
    kept = Path(constants.DEFAULT_LOCAL_TMP, f"dkg-knowledge-{hashlib.sha256(json.dumps(files).encode()).hexdigest()}")
    with suppress(FileNotFoundError):
        return Parcel(*kept.read_text().split(" "))
    conventions = [one for one in (convention_in(*file) for file in files) if one.text]
    refuse_too_much_pinned(conventions)
    refuse_secrets({path: text for _name, path, text in files})
    parcel = Parcel(digest_of(one.id for one in conventions), pack(conventions))
    if files:
        disk.write(kept, " ".join(parcel).encode())
    return parcel
