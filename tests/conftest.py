import os

import pytest

from tests.support.homes import Home


@pytest.fixture
def home(tmp_path):
    path = tmp_path / "home"
    path.mkdir()
    return Home(path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A machine without sshd or Chromium may skip what needs them; CI installs everything, so there a skip fails."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI: {report.longrepr}"
    return report
