"""Reading the operator's Markdown files. They are never templates."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

import yaml
from ansible.module_utils.common.yaml import yaml_load

from ...module_utils._shared.errors import DkgError
from ...module_utils._shared.knowledge import Convention

LARGEST_FILE, MOST_FILES = 20_000, 2000

_ENDINGS = (".md", ".markdown")
_KEYS = ("pinned", "projects")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?:(.*?)^(?:---|\.\.\.)[ \t]*$)?", re.DOTALL | re.MULTILINE)


def files_in(places: Sequence[str]) -> dict[str, str]:
    """The path of each by its name, which starts with that of the listed folder."""
    found: dict[str, str] = {}
    for place in places:
        for path in _markdown_in(place):
            name = path.removeprefix(os.path.dirname(place)).lstrip("/")
            if found.setdefault(name, path) != path:
                raise DkgError(f"{found[name]} and {path} would both be called {name}. Rename one, or its folder.")
            if len(found) > MOST_FILES:
                raise DkgError(f"dkg_knowledge has over {MOST_FILES} files, with {place}. List fewer.")
    return found


def text_in(path: str) -> str:
    try:
        with open(path, "rb") as file:
            content = file.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise refusal(path, content.count(b"\n") + 1, f"It is over {LARGEST_FILE:,} bytes here. Split it up.")
        text = re.sub("\r\n?", "\n", content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise refusal(path, content.count(b"\n", 0, error.start) + 1, "It is not UTF-8. Save it so.") from None
    except OSError as error:
        raise DkgError(f"Cannot read {path}: {error.strerror}.") from None
    if "\0" in text:
        raise refusal(path, 1, "It is not UTF-8. Save it so.")
    if text.startswith("$ANSIBLE_VAULT"):
        raise refusal(path, 1, "It is encrypted, and every agent's model would get it in clear. Decrypt or move it.")
    return text


def convention_in(name: str, path: str, text: str) -> Convention:
    if not (found := _FRONT_MATTER.match(text)):
        return Convention(name, text.strip(), False, [])
    if found[1] is None:
        raise refusal(path, 1, "The front matter has no end. Close it with a line of ---.")
    first = text.count("\n", 0, found.start(1)) + 1
    try:
        keys = yaml_load(found[1]) or {}
    except (yaml.YAMLError, ValueError) as error:
        line = first + getattr(getattr(error, "problem_mark", None), "line", 0)
        raise refusal(path, line, "The front matter is not YAML. Quote a value that starts with * or {.") from None

    def bad(key: str, cause: str) -> DkgError:
        lines = enumerate(found[1].splitlines(), first)
        return refusal(path, next((number for number, line in lines if key in line), first), cause)

    if not isinstance(keys, dict):
        raise bad("", "The front matter is no dictionary. Give keys such as pinned: true.")
    # Other keys belong to other tools, such as a site generator.
    for key in (str(key) for key in keys if key not in _KEYS):
        if nearest := get_close_matches(key.lower(), _KEYS, 1, 0.8):
            raise bad(key, f"The front matter has the key {key}. Write {nearest[0]}.")
    is_pinned, projects = keys.get("pinned", False), keys.get("projects", ["*"])
    projects = [projects] if isinstance(projects, str) else projects
    if not isinstance(is_pinned, bool):
        raise bad("pinned", "pinned must be true or false.")
    if not (projects and isinstance(projects, list) and all(map(_is_pattern, projects))):
        raise bad("projects", "projects must list patterns such as git.example/acme/*, with no scheme, login or .git.")
    return Convention(name, text[found.end() :].strip(), is_pinned, [] if "*" in projects else projects)


def refusal(path: str, line: int, cause: str) -> DkgError:
    return DkgError(f"dkg_knowledge: {path}, line {line}: {cause}")


def _is_pattern(given: object) -> bool:
    return isinstance(given, str) and bool(given) and not re.search(r"://|^[^/]*@|\.git$|^\S+,\s", given)


def _markdown_in(place: str) -> Iterator[str]:
    def fail(error: OSError) -> None:
        raise DkgError(f"Cannot read {error.filename}: {error.strerror}.")

    if not os.path.isdir(place):
        yield place
        return
    for folder, folders, names in os.walk(place, onerror=fail, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (f"{folder}/{name}" for name in sorted(names) if name[0] != "." and name.lower().endswith(_ENDINGS))
