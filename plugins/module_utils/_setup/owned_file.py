"""The resource that is a whole file of ours, in a place where the agent looks for hooks or plugins."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from .._shared import disk
from .._shared.errors import DkgError
from .._shared.paths import COMMAND
from . import file_steps
from .agent_folder import missing_folders, obstacle_to_writing_in
from .engine import Diff, Step
from .file_steps import Tree
from .resources import Context, Part, Resource, Stage


class OwnedFile(Resource):
    """It is ours if it names our command, or if our receipt lists it. With no `content` it is not wanted."""

    stage = Stage.SPLICE

    def __init__(self, context: Context, path: Path, content: bytes | None, own_folder: Path | None = None) -> None:
        self._path, self._content, self._tree = path, content, Tree.scan(path)
        self._missing, self._obstacle = missing_folders(path), obstacle_to_writing_in(path.parent)
        self._own_folders = [one for one in path.parents if own_folder and one.is_relative_to(own_folder)]
        receipt, self._found = context.installed.receipt, self._tree.content(path) or b""
        is_listed = receipt and context.installed.layout.relative(path) in receipt.files
        self._is_ours = path in self._tree and bool(is_listed or COMMAND.encode() in self._found)

    @property
    def tree(self) -> Tree:
        return self._tree

    def install(self) -> Part:
        if self._content is None:
            return self.remove()
        diff = Diff(str(self._path), self._found.decode(errors="replace"), self._content.decode())
        steps = list(file_steps.ensure_file(self._tree, self._path, self._content, diff))
        is_taken = self._path in self._tree and not self._is_ours
        if steps and (obstacle := "it holds something else, which is not ours" if is_taken else self._obstacle):
            raise DkgError(f"Cannot write {self._path}: {obstacle}. Nothing was changed. Clear that and run again.")
        folders = [partial(disk.make_folder, folder) for folder in self._missing]
        steps = [Step(step.summary, [*folders, *step.actions], step.diff) for step in steps]
        return Part(steps, files={self._path: self._content})

    def remove(self) -> Part:
        actions = [partial(disk.remove, self._path), *(partial(disk.remove_if_empty, one) for one in self._own_folders)]
        return Part([Step(f"remove {self._path}", actions)] * self._is_ours)
