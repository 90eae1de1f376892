"""Our lines in a profile's .env, and the record by which removal takes back only those. Every other byte stays."""

from __future__ import annotations

import os
import re
import secrets
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from ..._setup.engine import Step
from ..._setup.json_splice import BYTE_ORDER_MARK, decode, encode
from ..._setup.user_file import UserFile
from ..._shared.disk import PRIVATE_FILE, fingerprint
from ..._shared.env_file import Line, lines_in, values_of
from ..._shared.errors import DkgError, StalePlanError
from ..._shared.text import as_object

KEY, ENABLED, PORT = "API_SERVER_KEY", "API_SERVER_ENABLED", "API_SERVER_PORT"

# By this a key is known as ours where no record is left.
KEY_MARK = "dkgfleet_"

_LIMIT = 1024 * 1024

Record = Mapping[str, Any]


class EnvFile(NamedTuple):
    lines: list[Line]

    @classmethod
    def parse(cls, content: bytes) -> EnvFile:
        source = decode(content)
        lines = [Line(None, "", BYTE_ORDER_MARK, "", "")] if source.startswith(BYTE_ORDER_MARK) else []
        return cls([*lines, *lines_in(source[len(lines) :])])

    @property
    def content(self) -> bytes:
        return encode("".join(line.before + line.text + line.end for line in self.lines))

    @property
    def values(self) -> dict[str, str]:
        return values_of(self.lines)

    def last(self, name: str) -> int | None:
        return next((at for at in reversed(range(len(self.lines))) if self.lines[at].name == name), None)

    def assigned(self, name: str, value: str) -> EnvFile:
        """With the assignment in force changed, keeping its `export` and its comment, or with a new last line."""
        at = self.last(name)
        if at is not None:
            old = self.lines[at].text
            comment = re.search(r"(?<!\s)\s+#.*", re.split("[\"']", old)[-1], re.S)
            head = re.split(r"=|(?<!\s)\s*#", old)[0]
            return self.replaced(at, f"{head}={value}{comment[0] if comment else ''}")
        newline = b"\r\n" if b"\r\n" in self.content else b"\n"
        is_open = self.content[-1:] not in (b"", b"\n", b"\r")
        return self.parse(self.content + newline * is_open + f"{name}={value}".encode() + newline)

    def replaced(self, at: int, text: str | None) -> EnvFile:
        """With another text in place of one line, or without that line."""
        line = self.lines[at]
        changed = line._replace(text="", end="") if text is None else line._replace(text=text)
        return self.parse(EnvFile([*self.lines[:at], changed, *self.lines[at + 1 :]]).content)


def parse(file: UserFile) -> EnvFile:
    content = file.content or b""
    if len(content) > _LIMIT:
        raise DkgError(f"{file.path} is larger than the limit of 1 MiB. Make it smaller and run again.")
    if b"\0" in content:
        raise DkgError(f"{file.path} holds zero bytes, as UTF-16 does. Save it as UTF-8 and run again.")
    return EnvFile.parse(content)


def name_behind_mark(file: UserFile) -> str | None:
    """A setting of the API server's that stands right after a byte order mark, as Windows' editors save it."""
    match = re.match(rb"\xef\xbb\xbf[ \t]*(?:export[ \t]+)?(API_SERVER_\w+)", file.content or b"")
    return match[1].decode() if match else None


def new_key() -> str:
    return KEY_MARK + secrets.token_urlsafe(25)


def wrote(record: Record, name: str, value: str) -> bool:
    values = as_object(as_object(record.get("added")).get(name)).get("values")
    return isinstance(values, list) and fingerprint(encode(value)) in values


def is_inherited(record: Record, key: str) -> bool:
    """Whether the key came with a copy of another profile, whose terminal it opens too."""
    return record.get("inheritedKey") == fingerprint(encode(key))


def inheriting(source: Record, key: str, own: Record) -> dict[str, Any]:
    """The record for a copy of the file that `source` describes."""
    added = dict(source["added"])
    for name, stored in as_object(own.get("added")).items():  # the copy was set up by a release that took no notice
        entry = as_object(stored)
        replaced = EnvFile.parse(encode(str(entry.get("replaced")))).values.get(name, "")
        if name != KEY:
            added[name] = {**entry, "replaced": added[name].get("replaced")} if wrote(source, name, replaced) else entry
    return {**source, "added": added, "inheritedKey": fingerprint(encode(key))}


def reconstructed(file: UserFile, own: Record) -> dict[str, Any]:
    """The record for a file with a marked key. Other lines are ours only if they follow it just as we write them."""
    env = parse(file)
    at = env.last(KEY) or 0
    following = "\n".join(line.before + line.text for line in env.lines[at + 1 : at + 3])
    run = re.match(rf"({PORT}=\d+\n)?{ENABLED}=true$", following, re.M)
    ours = env.lines[at : at + 1 + (len(run[0].splitlines()) if run else 0)]
    added = {line.name: {"replaced": None, "values": [fingerprint(encode(line.value))]} for line in ours}
    return {"original": None, "mode": None, **own, "added": {**added, **as_object(own.get("added")), KEY: added[KEY]}}


def displaced_by(file: UserFile, changes: Collection[str], earlier: Record) -> dict[str, str]:
    """The developer's values that these changes replace."""
    env = parse(file)
    ours = _ours_in(env, earlier)
    theirs = (name for name in changes if name != KEY and env.last(name) not in ours.get(name, {}))
    return {name: env.values[name] for name in theirs if env.values.get(name)}


def record_for(file: UserFile, changes: Mapping[str, str], earlier: Record) -> dict[str, Any]:
    """For undo.json, before the edit. It knows a value only by its fingerprint, so it holds no key."""
    env, added = parse(file), dict(as_object(earlier.get("added")))
    if not changes:
        return dict(earlier)
    is_first = not _ours_in(env, earlier)
    for name, value in changes.items():
        at, ours = env.last(name), _ours_in(env, earlier).get(name, {})
        if at not in ours:
            # The developer may have overridden a line of ours with a later one. Then both are ours to take back.
            overridden = {"overridden": list(ours.values())} if ours else {}
            values = added[name]["values"] if ours else []
            added[name] = {"replaced": None if at is None else env.lines[at].text, "values": values, **overridden}
        added[name] = {**added[name], "values": sorted({*added[name]["values"], fingerprint(encode(value))})}
    if not is_first or (earlier and earlier.get("original") == _fingerprint(file.content)):
        return {**earlier, "added": added}
    return {"original": _fingerprint(file.content), "mode": file.mode, "added": added}


def add(file: UserFile, changes: Mapping[str, str], record: Record) -> Iterator[Step]:
    def edit(current: UserFile) -> bytes:
        before = edited = parse(current)
        if any(before.values.get(name) != parse(file).values.get(name) for name in changes):
            raise StalePlanError
        for name, value in changes.items():
            edited = edited.assigned(name, value)
        if edited.values != {**before.values, **changes}:
            raise DkgError(f"A new line in {file.path} would be misread. Look for an open quote, and run again.")
        return edited.content

    if (KEY in changes and file.content is not None) or holds_our_key(file, record):
        yield from _set_mode(file, PRIVATE_FILE if is_exposed(file) else None)
    if changes:
        listed = ", ".join(changes)
        yield file.edit_step(
            f"set {listed} in {file.path}", edit, shown=partial(_shown, changes), by_hand=f"Set {listed}"
        )


def take_back(file: UserFile, record: Record) -> Iterator[Step]:
    def edit(current: UserFile) -> bytes | None:
        env = without_ours(current, record)
        if not env.content and record.get("original") is None and not current.is_link:
            return None
        unended = env.content.removesuffix(b"\n").removesuffix(b"\r")
        return unended if _fingerprint(unended) == record.get("original") else env.content

    if not record or file.content is None:
        return
    names, left = list(_ours_in(parse(file), record)), edit(file)
    if names:
        listed = ", ".join(names)
        yield file.edit_step(
            f"take {listed} out of {file.path}", edit, shown=partial(_shown, names), by_hand=f"Delete {listed}"
        )
    # A file that has gained lines may have gained secrets, and stays private.
    if left is not None and _fingerprint(left) == record.get("original") and file.mode == PRIVATE_FILE:
        yield from _set_mode(file, record.get("mode"))


def without_ours(file: UserFile, record: Record) -> EnvFile:
    env = parse(file)
    ours = {at: replaced for lines in _ours_in(env, record).values() for at, replaced in lines.items()}
    for at in sorted(ours, reverse=True):
        env = env.replaced(at, ours[at])
    return env


def holds_our_key(file: UserFile, record: Record) -> bool:
    return KEY in _ours_in(parse(file), record)


def is_exposed(file: UserFile) -> bool:
    return bool((file.mode or 0) & 0o077)


def _ours_in(env: EnvFile, record: Record) -> dict[str, dict[int, str | None]]:
    """For each name, the lines that we made and that nobody has changed since, with the text that each replaced."""
    if fingerprint(env.content) == record.get("original"):
        return {}
    ours = {}
    for name, stored in as_object(record.get("added")).items():
        entry = as_object(stored)
        texts = [*(entry.get("overridden") or ()), entry.get("replaced")]
        places = [
            at
            for at, line in enumerate(env.lines)
            if line.name == name and fingerprint(encode(line.value)) in (entry.get("values") or ())
        ]
        if places:
            ours[name] = {at: text if isinstance(text, str) else None for at, text in zip(places[-len(texts) :], texts)}
    return ours


def _shown(names: Collection[str], content: bytes) -> dict[str, str]:
    values = EnvFile.parse(content).values
    return {name: "(hidden)" if name == KEY and values[name] else values[name] for name in names if name in values}


def _set_mode(file: UserFile, mode: object) -> Iterator[Step]:
    if isinstance(mode, int) and file.mode is not None and mode != file.mode and not file.obstacle:
        summary = f"change the mode of {file.path} from {file.mode:04o} to {mode:04o}"
        yield Step(summary, [partial(os.chmod, file.target, mode & 0o777)])


def _fingerprint(content: bytes | None) -> str | None:
    return None if content is None else fingerprint(content)
