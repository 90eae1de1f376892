import contextlib

import pytest

from tests.doubles.bridge import StubBridge
from tests.support.homes import read_json, write
from tests.support.prime import run, write_descriptor


@pytest.fixture
def installed(home, node):
    write(home.settings, {"theme": "dark", "extensions": ["a.ts"]})
    run(home).succeeded()
    return home


@pytest.fixture
def session(installed):
    """Starts a stub bridge, and publishes its descriptor."""
    release = read_json(installed.state_dir / "installed.json")["release"]
    with contextlib.ExitStack() as stack:

        def start(session_id, **fields):
            bridge = stack.enter_context(StubBridge(session_id))
            fields = {"bridgeUrl": bridge.url, "release": release, **fields}
            bridge.descriptor = write_descriptor(installed, session_id, **fields)
            return bridge

        yield start
