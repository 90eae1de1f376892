"""Has Hermes load our plugin, in its own Python and by its own loader, with no session."""

from __future__ import annotations

from ..._health.trial import PYTHON_PRELUDE, Trial
from .interpreter import Installation
from .layout import Layout

_LOAD = """
import runpy

loader, is_provider, *sources = sys.argv[1:]
sys.path[:0] = sources
from plugins.memory import load_memory_provider

def load():
    release = runpy.run_path(loader)
    provider = load_memory_provider("dkg")
    package = release["load"]("plugin").__package__
    for part in ("command", "mode_b.server"):
        release["load"](part)
    load_all(sys.modules[package].__path__[0], package + ".")
    if is_provider and provider is None:
        raise ImportError("Hermes got no memory provider from the plugin.")

attempt(load)
"""


def trial_of(hermes: Installation, layout: Layout, *, is_provider: bool) -> Trial:
    arguments = [layout.plugin / "release.py", "yes" * is_provider, *filter(None, [hermes.code])]
    command = [str(hermes.python), "-Bc", PYTHON_PRELUDE + _LOAD, *map(str, arguments)]
    return Trial("loader", command, lambda _scratch: {"HERMES_HOME": str(layout.agent_dir)})
