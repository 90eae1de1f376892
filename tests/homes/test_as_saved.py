"""Files and folders as Windows, the Finder and people leave them."""

import pytest

from tests.hermes import support as hermes
from tests.support import modules, prime
from tests.support.homes import read_json, write

pytestmark = pytest.mark.usefixtures("loaders_only")


@pytest.mark.parametrize("line", ["API_SERVER_KEY=" + "k" * 32, "export API_SERVER_PORT=9"], ids=["key", "port"])
def test_a_byte_order_mark_before_a_setting_of_the_api_server_is_named(home, node, profile, closed_url, line):
    write(profile.env, f"\ufeff{line}\r\n")
    result = hermes.run(home, config={"gateway_url": closed_url})
    assert (result["status"], "byte order mark" in result.warnings) == ("degraded", True)
    health = hermes.health(home)
    assert (health["status"], "byte order mark" in health.failing["api_key"]["detail"]) == ("degraded", True)


def test_a_byte_order_mark_before_anything_else_does_no_harm(home, node, profile):
    write(profile.env, "\ufeff# mine\r\n")
    assert hermes.run(home)["status"] == "configured"


@pytest.mark.parametrize("name", ["NOTE", "API_SERVER_ENABLED", "API_SERVER_KEY"])
def test_a_value_that_is_mostly_spaces_takes_linear_time(home, profile, name):
    """In quadratic time, a value of this length would take hours."""
    original = write(profile.env, f"{name}=a{' ' * 900_000}b\n").read_bytes()
    hermes.run(home).succeeded()
    hermes.run(home, state="absent").succeeded()
    assert profile.env.read_bytes() == original


@pytest.mark.parametrize("module", ["prime_adapter", "hermes_adapter"])
def test_the_finders_files_keep_no_folder_of_ours(home, profile, module):
    modules.run_module(module, home).succeeded()
    (home.agent_dir if module == "prime_adapter" else profile.path).joinpath("dkg-unsent").mkdir(exist_ok=True)
    for folder in [path for path in home.path.rglob("*") if path.is_dir()]:
        write(folder / ".DS_Store", b"\0\0\0\1Bud1")
    assert modules.run_module(module, home)["steps"] == []
    modules.converge(module, home, state="absent")
    assert home.snapshot() == {}


@pytest.mark.parametrize("typed", ["team\n", "**team**", "", None])
def test_a_name_that_was_spoilt_on_the_host_gets_its_installed_value_back(home, typed):
    prime.run(home, config={"context_graph": "team"}).succeeded()
    write(home.config, {**read_json(home.config), "context_graph": typed})
    prime.run(home).succeeded()
    assert read_json(home.config)["context_graph"] == "team"


def test_a_dkg_json_with_a_trailing_comma_is_kept_before_it_is_written_anew(home):
    prime.run(home).succeeded()
    broken = write(home.config, home.config.read_text().replace("\n}", ',\n  "mine": 1,\n}')).read_bytes()
    prime.converge(home)
    assert (home.state_dir / "dkg.json.rejected").read_bytes() == broken
