"""Imports point one way: from the agents to setup, and from there and the runtime to what both share."""

import ast
import sys
from importlib.util import resolve_name

import pytest

from tests.support.homes import ROOT

LAYERS = [["_shared"], ["_setup"], ["_agents", "_node", "_prismer", "_team"]]
LEVELS = {package: level for level, packages in enumerate(LAYERS) for package in packages}
UTILS = ROOT / "plugins/module_utils"


def imports_of(path):
    """Each imported name in parts, and whether the import is relative."""
    package = ".".join(path.parent.relative_to(ROOT).parts)
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from ((alias.name.split("."), False) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package).split(".")
            yield from (([*base, alias.name], node.level > 0) for alias in node.names)


def is_allowed(owner, name, is_relative):
    if not is_relative:
        return name[0] in sys.stdlib_module_names or (owner[0] != "_shared" and name[0] in ("ansible", "psutil"))
    if owner[0] == name[2] == "_agents" and len(owner) > 2:
        return name[3] == owner[1] or not (UTILS / "_agents" / name[3]).is_dir()
    return name[1] == "module_utils" and LEVELS[name[2]] <= LEVELS[owner[0]]


def holds_lock(statement):
    return ast.unparse(statement.items[0]) == "IMPORT_LOCK"


def test_every_file_is_in_a_layer():
    assert {path.relative_to(UTILS).parts[0] for path in UTILS.rglob("*.py")} == set(LEVELS)


@pytest.mark.parametrize("package", LEVELS)
def test_imports_point_one_way(package):
    wrong = [
        f"{path.relative_to(UTILS)}: {'.'.join(name)}"
        for path in (UTILS / package).rglob("*.py")
        for name, is_relative in imports_of(path)
        if not is_allowed(path.relative_to(UTILS).parts, name, is_relative)
    ]
    assert wrong == []


def test_health_imports_under_a_lock_since_it_runs_in_threads():
    on_the_main_thread = {UTILS / "_agents/modules.py", UTILS / "_agents/table.py"}
    for path in {*UTILS.glob("_agents/**/*.py"), *UTILS.glob("_setup/*.py")} - on_the_main_thread:
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        locked = [one for node in nodes if isinstance(node, ast.With) for one in node.body if holds_lock(node)]
        lazy = [one for node in nodes if isinstance(node, ast.FunctionDef) for one in ast.walk(node)]
        unlocked = [one.lineno for one in lazy if isinstance(one, ast.ImportFrom) and one.level and one not in locked]
        assert unlocked == [], path


def test_the_runtime_needs_only_itself_and_the_standard_library():
    hermes = ("agent", "gateway", "hermes_cli", "hermes_constants", "tools")
    for path in (ROOT / "extension/dkg_fleet").rglob("*.py"):
        for name, is_relative in imports_of(path):
            is_hosts = "hermes" in path.parts and name[0] in hermes
            assert name[1] == "dkg_fleet" if is_relative else name[0] in sys.stdlib_module_names or is_hosts, path


def test_every_shared_file_is_linked_into_the_runtime():
    links = {path.resolve() for path in (ROOT / "extension/dkg_fleet/shared").glob("[!_]*.py") if path.is_symlink()}
    assert links == set((UTILS / "_shared").glob("[!_]*.py"))
