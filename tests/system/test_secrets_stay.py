"""A key or a token goes only to a port that is seen to be this account's."""

import sys

import pytest

from plugins.module_utils._agents.prime import bridge
from plugins.module_utils._shared import sessions
from plugins.module_utils._shared.system import system
from tests.doubles.bridge import StubBridge
from tests.hermes.gateway_double import Gateway
from tests.hermes.support import Profile, run
from tests.support.modules import run_here
from tests.support.prime import write_descriptor


@pytest.mark.parametrize(
    ("is_ours", "said"), [(True, "accepts the key"), (None, "no key was sent"), (False, "another account")]
)
def test_the_gateways_key(home, node, monkeypatch, is_ours, said):
    monkeypatch.setattr(system, "is_our_port", lambda _host, _port: is_ours)
    with Gateway() as gateway:
        run(home, config={"gateway_url": gateway.url}).succeeded()
        profile = Profile.of(home)
        gateway.key = profile.variables["API_SERVER_KEY"]
        health = run_here("hermes_health", home, timeout=30)
    assert said in str(health.result)
    assert bool(gateway.keys_seen) == bool(is_ours)


def test_a_bridges_port_is_checked_without_psutil_too(home, monkeypatch):
    monkeypatch.setitem(sys.modules, "psutil", None)
    with StubBridge("one") as stub:
        write_descriptor(home, "one", bridgeUrl=stub.url)
        (descriptor,) = sessions.discover(home.sessions)
        assert bridge.process_mismatch(descriptor) is None
    assert "not seen to listen" in bridge.process_mismatch(descriptor).detail
