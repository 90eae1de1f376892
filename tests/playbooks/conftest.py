from types import SimpleNamespace

import pytest

from tests.support.examples import tap_syslog


@pytest.fixture
def syslog(tmp_path):
    """Give its `environment` to a host."""
    environment, log = tap_syslog(tmp_path / "log")
    return SimpleNamespace(
        environment=environment, text=log.read_text, runs=lambda: log.read_text().count("Invoked with")
    )
