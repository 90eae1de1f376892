"""A key or a token goes only to a port that is seen to be this account's."""

import pytest

from plugins.module_utils._agents.hermes import health as hermes_health
from plugins.module_utils._agents.hermes.layout import Layout
from plugins.module_utils._agents.prime import bridge, sessions
from plugins.module_utils._edit import pyyaml
from plugins.module_utils._engine import processes
from plugins.module_utils._engine.account import Account
from plugins.module_utils._runtime.system.current import system
from plugins.plugin_utils._payload import packed_pyyaml
from tests.doubles.bridge import StubBridge
from tests.hermes.gateway_double import Gateway
from tests.hermes.support import Profile, run
from tests.support.prime import write_descriptor


@pytest.mark.parametrize(
    ("is_ours", "said"), [(True, "accepts the key"), (None, "no key was sent"), (False, "another account")]
)
def test_the_gateways_key(home, node, monkeypatch, is_ours, said):
    pyyaml.provide(packed_pyyaml())
    monkeypatch.setattr(system, "is_our_port", lambda _host, _port: is_ours)
    with Gateway() as gateway:
        run(home, config={"gateway_url": gateway.url}).succeeded()
        profile = Profile.of(home)
        gateway.key = profile.variables["API_SERVER_KEY"]
        health = hermes_health.examine(
            Layout(Account("dev", home.path), profile.path), timeout=30, hermes_python=None, load_release=False
        )
    assert said in str(health.findings)
    assert bool(gateway.keys_seen) == bool(is_ours)


def test_a_bridges_port_is_checked_without_psutil_too(home, monkeypatch):
    monkeypatch.setattr(bridge, "HAS_PSUTIL", False)
    monkeypatch.setattr(processes, "HAS_PSUTIL", False)
    with StubBridge("one") as stub:
        write_descriptor(home, "one", bridgeUrl=stub.url)
        (descriptor,) = sessions.discover(home.sessions)
        assert bridge.process_mismatch(descriptor) is None
    assert "not seen to listen" in bridge.process_mismatch(descriptor).detail
