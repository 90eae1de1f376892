"""Which token is taken, and where it may go."""

import json

import pytest

from tests.doubles.bridge import StubBridge
from tests.support.homes import TOKEN, read_json, write
from tests.support.modules import run_module
from tests.support.prime import converge, health, refusal

pytestmark = pytest.mark.usefixtures("loaders_only")

OTHER = "another-token-0123456789abcdef"


def stored_token(home):
    return read_json(home.config)["bridge_token"]


def test_the_sources_are_taken_in_order(home):
    write(home.dkg_home / "auth.token", f"file-{TOKEN}")
    environment = {"DKG_API_TOKEN": f"api-{TOKEN}", "DKG_AUTH_TOKEN": f"auth-{TOKEN}"}
    taken = []
    for config, variables in [({"bridge_token": f"given-{TOKEN}\n"}, 2), ({}, 2), ({}, 1), ({}, 0)]:
        converge(home, config=config, environment=dict(list(environment.items())[2 - variables :]))
        taken.append(stored_token(home))
    (home.dkg_home / "auth.token").unlink()
    converge(home)
    assert [*taken, stored_token(home)] == [f"{name}-{TOKEN}" for name in ("given", "api", "auth", "file", "file")]


@pytest.mark.parametrize("text", ["{}\n", "# Comment\r\n\r\n  {} \r\n", "\ufeff{}", "{}\n" + OTHER])
def test_the_first_real_line_of_auth_token_wins(home, text):
    write(home.dkg_home / "auth.token", text.format(TOKEN))
    converge(home)
    assert stored_token(home) == TOKEN


def test_a_short_token_is_refused(home):
    assert "16" in refusal(home, config={"bridge_token": "prime"})
    assert "too short" in refusal(home, environment={"DKG_API_TOKEN": "prime"})


def test_the_diff_shows_policy_and_no_secret(home):
    write(home.settings, {"apiKey": "the-neighbours-key", "extensions": ["https://me:the-neighbours-key@example.com"]})
    results = [converge(home, config={"bridge_token": TOKEN})]
    results.append(converge(home, config={"bridge_token": OTHER, "allow_direct_publish": True}))
    results.append(converge(home, state="absent"))
    rotation = results[1]["diff"][1]["after"]
    assert '"bridge_token": "(hidden, changed)"' in rotation
    assert '"allow_direct_publish": true' in rotation
    assert not [secret for secret in (TOKEN, OTHER, "the-neighbours-key", "****") if secret in json.dumps(results)]


def test_a_loosened_mode_is_repaired_as_a_change(installed):
    installed.config.chmod(0o644)
    assert "0644" in health(installed).failing["modes"]["detail"]
    assert converge(installed)["changed"]
    assert installed.config.stat().st_mode & 0o777 == 0o600


def test_a_port_that_was_only_guessed_is_remembered_as_such(home):
    write(home.dkg_home / "auth.token", TOKEN)
    for _ in range(2):
        assert "on a guess" in converge(home).warnings
    assert "on a guess" in health(home).failing["node"]["detail"]


def test_proxies_see_nothing(installed, session):
    session("one")
    with StubBridge("proxy") as proxy:
        environment = dict.fromkeys(("http_proxy", "HTTP_PROXY", "ALL_PROXY"), proxy.url)
        assert converge(installed, environment=environment)["status"] == "configured"
        assert health(installed, environment=environment)["status"] == "ready"
        run_module("prime_message", installed, text="Hi", environment=environment).succeeded()
    assert proxy.requests == []


def test_redirects_are_not_followed(installed, node, session):
    with StubBridge("elsewhere") as elsewhere:
        bridge = session("one")
        bridge.status["GET"], bridge.headers = 307, {"Location": elsewhere.url}
        node.inject("*", 307, headers=bridge.headers)
        assert converge(installed)["status"] == "degraded"
        assert set(health(installed).failing) == {"node", "bridges"}
    assert elsewhere.requests == []
