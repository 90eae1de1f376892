"""Profiles that one gateway serves. tests/release/test_shared_gateway.py has the real one."""

import pytest

from tests.hermes import installs
from tests.hermes.gateway_double import announce
from tests.hermes.support import Profile, converge, health, run, without_backups
from tests.support.homes import write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("loaders_only")]

SHARED = "gateway:\n  multiplex_profiles: true\n"
MINE = "TELEGRAM_BOT_TOKEN=made-up\n"
OWN_SERVER = ["API_SERVER_ENABLED", "API_SERVER_KEY", "API_SERVER_PORT"]


@pytest.fixture
def work(home, profile, node, closed_url):
    write(profile.env, f"API_SERVER_KEY=the-default-profiles-key\nAPI_SERVER_PORT={closed_url.split(':')[2]}\n")
    write(Profile.of(home, "work").env, MINE, 0o644)
    return Profile.of(home, "work")


def ours(profile):
    return sorted(name for name in profile.variables if name.startswith("API_SERVER"))


@pytest.mark.parametrize(
    ("version", "default", "own", "variables"),
    [
        (None, SHARED, "", []),
        (None, SHARED.replace("  ", "\t"), "", []),
        (None, "", "", OWN_SERVER),
        ("0.19.0", "multiplex_profiles: 'yes'\n", "gateway: {standalone: true}\n", []),
        ("0.19.0", "", SHARED, OWN_SERVER),
        ("0.20.5", SHARED, "", []),
        ("0.20.5", SHARED + "  multiplex_profile_allowlist: [play]\n", "", OWN_SERVER),
        ("0.21.4", "", "", ["API_SERVER_KEY"]),
        ("0.21.5", "", "gateway: {standalone: true}\n", OWN_SERVER),
    ],
)
def test_the_version_and_the_config_decide(home, profile, work, closed_url, version, default, own, variables):
    if version:
        installs.uv(home.path, version)
    write(profile.settings, default)
    write(work.settings, own)
    before = home.snapshot()
    result = converge(home, profile="work")
    assert (result["status"], ours(work)) == ("configured", variables)
    assert (result["gateway_url"] == f"{closed_url}/p/work") == (variables != OWN_SERVER)
    converge(home, profile="work", state="absent")
    assert without_backups(home.snapshot()) == before


@pytest.mark.parametrize(("version", "left"), [("0.19.0", []), ("0.21.5", ["API_SERVER_KEY"])])
def test_sharing_starts_and_ends_after_setup(home, profile, work, closed_url, version, left):
    own_url = converge(home, profile="work")["gateway_url"]
    installs.uv(home.path, version)
    shared = profile.env.read_text()
    write(profile.env, shared + "GATEWAY_MULTIPLEX_PROFILES=1\n")
    assert converge(home, profile="work")["gateway_url"] == f"{closed_url}/p/work"
    assert (ours(work), health(home, profile="work").failing) == (left, {})
    assert work.env.stat().st_mode & 0o777 == (0o600 if left else 0o644)

    write(profile.env, shared)
    write(home.path / ".config" / "systemd" / "user" / "hermes-gateway-work.service", "")
    assert (converge(home, profile="work")["gateway_url"], ours(work)) == (own_url, OWN_SERVER)
    converge(home, profile="work", state="absent")
    assert work.env.read_text() == MINE


def test_a_served_profiles_key_claims_no_port(home, profile, work):
    installs.current(home.path)
    profile.env.unlink()
    converge(home, profile="work")
    assert converge(home)["gateway_url"] == "http://127.0.0.1:8642"


def test_what_cannot_work_there_is_said(home, profile, work, closed_url):
    write(profile.settings, SHARED)
    result = converge(home, profile="work", mode_b={"enabled": True}, config={"gateway_url": closed_url})
    assert (result["status"], (work.path / "hooks").exists()) == ("degraded", False)
    assert all(words in result.warnings for words in ("hooks", "DKG_HERMES_API_SERVER_KEY", "gateway_url is not used"))

    write(work.env, "API_SERVER_KEY=the-developers-own-key\n")
    assert "bots included" in converge(home, profile="work").warnings
    assert "bots included" in health(home, profile="work").failing["served"]["detail"]
    assert ours(work) == ["API_SERVER_KEY"]


def test_health_goes_by_the_gateways_record_even_without_an_api_server(home, profile, work, closed_url):
    write(profile.settings, SHARED)
    write(profile.env, f"API_SERVER_PORT={closed_url.split(':')[2]}\n")
    assert "no API server" in run(home, profile="work").warnings
    assert health(home, profile="work")["status"] == "idle"
    announce(profile, served_profiles=["default"])
    assert "`hermes gateway restart`" in health(home, profile="work").failing["served"]["fix"]
    announce(profile, served_profiles=["default", "work"])
    assert health(home, profile="work")["status"] == "ready"


def test_a_clone_loses_the_key_for_which_it_would_be_skipped(home, profile, node, closed_url):
    write(profile.settings, SHARED)
    write(profile.env, MINE)
    converge(home, config={"gateway_url": closed_url})
    clone = Profile.of(home, "clone")
    for name in ("config.yaml", ".env"):
        write(clone.path / name, (profile.path / name).read_text(), 0o600)
    assert converge(home, profile="clone")["status"] == "configured"
    assert clone.env.read_text() == MINE
