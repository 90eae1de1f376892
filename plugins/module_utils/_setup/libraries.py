"""Pure-Python libraries that travel with the call, unchanged, so that a target needs nothing installed."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, cast

PYYAML_MODULES = (  # the half that loads
    *("error", "tokens", "events", "nodes", "reader"),
    *("scanner", "parser", "composer", "constructor", "resolver"),
)
# They are imported below this name: under Mitogen, other people's modules run in this process too.
_PACKAGE = "_dkg_fleet_libraries"


class _Importer:
    """A finder and loader for sources in memory. A folder without __init__.py is an empty package."""

    def __init__(self) -> None:
        self.sources: dict[str, str] = {}

    def find_spec(self, name: str, _path: object = None, _target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] != _PACKAGE:
            return None
        return ModuleSpec(name, cast("Any", self), is_package=name.count(".") < 2)

    def create_module(self, _spec: ModuleSpec) -> None:
        """Python's default will do."""

    def exec_module(self, module: ModuleType) -> None:
        path = "/".join(module.__name__.split(".")[1:])
        name = f"{path}/__init__.py" if hasattr(module, "__path__") else f"{path}.py"
        source = self.sources.get(name, "") if hasattr(module, "__path__") else self.sources[name]
        exec(compile(source, name, "exec", dont_inherit=True), vars(module))  # pylint: disable=exec-used


_importer = _Importer()


def provide(sources: Mapping[str, str]) -> None:
    """By file name, such as tomli/_parser.py. Nothing is compiled before it is loaded."""
    _importer.sources.update(sources)
    if _importer not in sys.meta_path:
        sys.meta_path.insert(0, _importer)


def load(name: str) -> Any:
    return import_module(f"{_PACKAGE}.{name}")
