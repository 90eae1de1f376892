""".env: the API server's switch, its key and its port."""

import json
import os
import shutil

import pytest

from tests.hermes.support import Profile, assert_valid, converge, refusal, round_trip, run, set_up_by_upstream
from tests.support.homes import read_json, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("node", "loaders_only")]

OWN_KEY = "the-developers-own-key-0123"


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"A=secret",
        b"A=secret\r\nB=2\r\n",
        b"A=secret\rB=2\r",
        b"\xef\xbb\xbfA=secret\n\n\n",
        b"A=secret\nB=Zo\xeb\n# end",
        b'A=secret\nPEM="one\nAPI_SERVER_KEY=inside-a-value\nthree"\n',
        b"A=secret\nAPI_SERVER_KEY=\nB=2\n",
        b"A=secret\nAPI_SERVER_KEY=overridden-by-the-blank-one\n\n  export API_SERVER_KEY = ''",
        b"A=secret\nAPI_SERVER_KEY=cancelled-by-the-bare-name\nAPI_SERVER_KEY\n",
        b"A=secret\nAPI_SERVER_ENABLED=true\nexport API_SERVER_ENABLED # was =true\n",
        b"A=secret\nAPI_SERVER_ENABLED=true\nexport API_SERVER_ENABLED=false # for now\n",
        b"A=secret\n# API_SERVER_KEY=commented-out-0123456789\nnot an assignment\n",
    ],
)
@pytest.mark.parametrize("mode", [0o600, 0o644])
def test_a_key_is_added_privately_and_removal_is_exact(home, profile, content, mode):
    write(profile.env, content, mode)
    _, installed = round_trip(home, profile)
    run(home).succeeded()
    assert profile.env.stat().st_mode & 0o777 == 0o600
    write(profile.env, installed.decode("latin-1").removeprefix("\xef\xbb\xbf"))
    variables = profile.variables
    assert (len(variables["API_SERVER_KEY"]), variables["API_SERVER_ENABLED"]) == (43, "true")
    assert variables.get("A") == ("secret" if content else None)


def test_the_assignment_in_force_is_the_one_that_is_edited(home, profile):
    write(profile.env, f"API_SERVER_ENABLED=1\nAPI_SERVER_KEY={OWN_KEY}\nexport API_SERVER_ENABLED=no # later\nZ=1\n")
    expected = profile.env.read_bytes().replace(b"=no", b"=true")
    assert round_trip(home, profile)[1] == expected


@pytest.mark.parametrize("line", ["API_SERVER_KEY=\n", "export API_SERVER_ENABLED=false\n"])
@pytest.mark.parametrize("times", [1, 2])
def test_a_line_of_ours_that_was_overridden_goes_too(home, profile, line, times):
    write(profile.env, "A=1\n")
    converge(home)
    for _ in range(times):
        write(profile.env, profile.env.read_text() + line)
        converge(home)
    assert_valid(profile.state_file, "hermes-state")
    converge(home, state="absent")
    assert profile.env.read_text() == "A=1\n" + line * times


@pytest.mark.parametrize(
    ("key", "trouble"),
    [
        (OWN_KEY, None),
        ("short", "too short"),
        ("YOUR_API_KEY_HERE", "is a placeholder"),
        ("${ELSEWHERE}", "only a plain API_SERVER_KEY"),
    ],
)
def test_an_existing_key_is_never_replaced(home, profile, key, trouble):
    write(profile.env, f"API_SERVER_KEY='{key}'\n")
    result = converge(home)
    assert profile.env.read_text().startswith(f"API_SERVER_KEY='{key}'\n")
    assert result["status"] == ("degraded" if trouble else "configured")
    assert (trouble or "") in result.warnings


def test_a_key_in_config_yaml_is_not_overridden(home, profile):
    write(profile.settings, f"platforms: {{api_server: {{extra: {{key: {OWN_KEY}}}}}}}\n")
    result = converge(home)
    assert "API_SERVER_KEY" not in profile.variables
    assert "The node cannot read the gateway's key" in result.warnings


def test_removal_takes_back_only_what_is_still_ours(home, profile):
    write(profile.env, "A=1\n", 0o644)
    converge(home)
    write(profile.env, profile.env.read_text().replace(profile.variables["API_SERVER_KEY"], OWN_KEY) + "B=2\n")
    converge(home, state="absent")
    assert profile.env.read_text() == f"A=1\nAPI_SERVER_KEY={OWN_KEY}\nB=2\n"
    assert profile.env.stat().st_mode & 0o777 == 0o600


def test_a_loosened_mode_is_repaired(home, profile):
    converge(home)
    for path in (profile.env, profile.config):
        path.chmod(0o644)
    assert len(converge(home)["steps"]) == 2
    assert {path.stat().st_mode & 0o777 for path in (profile.env, profile.config)} == {0o600}


def test_no_secret_is_returned_or_copied(home, profile, node):
    write(profile.env, "OPENAI_API_KEY=sk-neighbour-0123456789\n")
    write(profile.settings, "model: {api_key: sk-neighbour-0123456789}\nmemory: {provider: mem0}\n", 0o600)
    results = [run(home)]
    secrets = [profile.variables["API_SERVER_KEY"], node.token, "sk-neighbour"]
    ours = [path for path in profile.path.rglob("*") if path.is_file() and path not in (profile.env, profile.settings)]
    assert [path for path in ours if any(secret in path.read_text() for secret in secrets)] == profile.backups
    assert profile.backups[0].stat().st_mode & 0o777 == 0o600
    results.append(run(home, state="absent"))
    assert not any(secret in json.dumps(results) for secret in secrets)
    assert all("API_SERVER_KEY" in json.dumps(result["diff"]) for result in results)


def test_a_linked_env_gets_no_key(home, profile):
    target = write(home.path / "dotfiles" / "env", "A=1\n")
    profile.path.mkdir()
    profile.env.symlink_to("../dotfiles/env")
    result = converge(home)
    assert (result["status"], target.read_text(), profile.env.is_symlink()) == ("degraded", "A=1\n", True)
    assert "Set API_SERVER_KEY=" in result.warnings
    write(target, f"API_SERVER_KEY={OWN_KEY}\n")
    assert converge(home)["status"] == "configured"


@pytest.mark.parametrize(
    ("content", "mode", "cause"),
    [("A=1\n".encode("utf-16"), 0o600, "Save it as UTF-8"), (b"A=1\n", 0o400, "read-only")],
)
def test_an_env_that_cannot_be_edited_is_refused(home, profile, content, mode, cause):
    write(profile.env, content, mode)
    assert cause in refusal(home)


def test_a_remote_gateway_leaves_env_alone(home, profile, node):
    result = converge(home, config={"gateway_url": "http://wsl.invalid:8642/"})
    assert (result["status"], profile.env.exists()) == ("configured", False)
    assert "DKG_HERMES_API_SERVER_KEY" in result.warnings
    assert node.integration("hermes")["transport"]["gatewayUrl"] == "http://wsl.invalid:8642"
    assert not converge(home)["changed"]


def test_a_given_port_goes_into_env(home, profile):
    write(profile.env, "API_SERVER_PORT=9000\n")
    assert converge(home)["gateway_url"] == "http://127.0.0.1:9000"
    for port in ("9001", "9002"):
        converge(home, config={"gateway_url": f"http://localhost:{port}"})
        assert profile.variables["API_SERVER_PORT"] == port
    assert converge(home)["gateway_url"] == "http://localhost:9002"
    converge(home, state="absent")
    assert profile.env.read_text() == "API_SERVER_PORT=9000\n"


def test_a_port_from_a_variable_is_not_guessed_in_silence(home, profile):
    write(profile.env, "MINE=9000\nAPI_SERVER_PORT=${MINE}\n")
    result = converge(home)
    assert (result["status"], "comes from a variable" in result.warnings) == ("degraded", True)


def test_a_takeover_keeps_the_gateways_address(home):
    profile, url = set_up_by_upstream(home, "replaced-provider"), "http://127.0.0.1:9000"
    write(profile.config, {**read_json(profile.config), "bridge": {"gatewayUrl": url}})
    assert (converge(home)["gateway_url"], profile.variables["API_SERVER_PORT"]) == (url, "9000")


def test_each_profile_gets_a_port_of_its_own_and_keeps_it(home):
    def set_up(name):
        return converge(home, profile=name, register_with_node=False)["gateway_url"]

    urls = {name: set_up(name) for name in ("work", "default", "research")}
    assert urls["default"] == "http://127.0.0.1:8642"
    for name in ("work", None):
        clone = Profile.of(home, f"clone-of-{name or 'default'}")
        clone.path.mkdir()
        for path in (Profile.of(home, name).env, Profile.of(home, name).settings):
            shutil.copy(path, clone.path)
        assert set_up(name or "default") == urls[name or "default"]
        urls[clone.path.name] = set_up(clone.path.name)
    assert len(set(urls.values())) == 5
    for name in urls.keys() - {"default"}:
        profile = Profile.of(home, name)
        assert urls[name] == f"http://127.0.0.1:{profile.variables['API_SERVER_PORT']}"
        assert urls[name] == read_json(profile.config)["bridge"]["gatewayUrl"] == set_up(name)


def test_on_a_shared_machine_ports_come_from_the_uid_and_are_kept(home, profile):
    def port(name, **options):
        return int(converge(home, profile=name, register_with_node=False, **options)["gateway_url"].split(":")[-1])

    default, work = (port(name, shares_machine=True) for name in ("default", "work"))
    assert default == 20_000 + 101 * (os.geteuid() % 100) == int(profile.variables["API_SERVER_PORT"])
    assert default < work <= default + 100
    assert (port("default"), port("work")) == (default, work)
