# ruff: noqa: E402
import os
import time

import pytest

# Before they are imported, or a failure in them would not show the values.
pytest.register_assert_rewrite("tests.support", "tests.modules.history.sessions")

from plugins.module_utils._setup import libraries
from plugins.plugin_utils._payload import library_sources
from tests.doubles.model import Model
from tests.doubles.node import DkgNode
from tests.support import modules
from tests.support.fleet import Fleet
from tests.support.homes import NO_DESKTOP, Home, Snapshot
from tests.support.workers import stop_workers


def pytest_configure():
    """As in each home's environment, since days are shown in local time."""
    os.environ["TZ"] = "UTC"
    time.tzset()


@pytest.fixture
def home(tmp_path):
    path = tmp_path / "home"
    path.mkdir()
    return Home(path)


@pytest.fixture(autouse=True)
def _never_the_real_home(tmp_path, monkeypatch):
    """The runtime finds the developer's choices and the index through HOME, and the project by its folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))


@pytest.fixture(autouse=True)
def _no_stray_worker(tmp_path, monkeypatch):
    """Code in the test's own process starts none: such a test makes each pass itself, at a moment that it knows."""
    monkeypatch.setattr("dkg_fleet.sync.waking._start", lambda *_arguments: None)
    yield
    stop_workers(tmp_path)


@pytest.fixture(autouse=True, scope="session")
def _no_worker_of_a_shared_home(tmp_path_factory):
    yield
    stop_workers(tmp_path_factory.getbasetemp())


@pytest.fixture(autouse=True, scope="session")
def _never_the_real_desktop():
    """For the whole run, since a notification is raised from a thread that may outlive its test."""
    os.environ["PATH"] = f"{NO_DESKTOP}{os.pathsep}{os.environ['PATH']}"
    for name in ("DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"):
        os.environ.pop(name, None)


@pytest.fixture(autouse=True, scope="session")
def _parsers():
    libraries.provide(library_sources())


@pytest.fixture
def loaders_only(monkeypatch):
    """Modules install a release without its code. Their own calls of the runtime are answered all the same."""
    monkeypatch.setattr(modules.Sent, "payload", modules.loaders_only())


@pytest.fixture
def node(home):
    with DkgNode(home.dkg_home, home.agent_dir) as running:
        yield running


@pytest.fixture(scope="session")
def shared_model():
    with Model() as model:
        yield model


@pytest.fixture
def model(shared_model):
    yield shared_model
    shared_model.reset()


def pytest_assertrepr_compare(op, left, right):
    """In CI pytest would print every byte of both homes, and bury the paths that differ."""
    if op == "==" and isinstance(left, Snapshot) and isinstance(right, dict):
        return ["the home is the same", *left.differences(right)]
    return None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A machine without sshd or Chromium may skip what needs them; CI installs everything, so there a skip fails."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI: {report.longrepr}"
    return report


@pytest.fixture
def fleet(tmp_path):
    with Fleet(tmp_path) as hosts:
        yield hosts
