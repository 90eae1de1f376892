"""The recipes under examples/."""

import re

import pytest
import yaml

from tests.support import reports
from tests.support.command import dkg_fleet
from tests.support.homes import ROOT, Home, read_json, write
from tests.support.packages import commit_all

pytestmark = pytest.mark.slow

EXAMPLES = ROOT / "examples"


def assert_every_guard_is_closed(home):
    assert [value for key, value in read_json(home.config).items() if key.startswith("allow_")] == [False] * 4


def test_the_inventory_gives_each_group_its_policy_and_one_host_its_token(fleet):
    homes = [fleet.add(f"laptop-{number}") for number in (1, 2, 3)]
    password = write(fleet.controller.path / "password", "example")
    inventories = ("-i", "inventory.json", "-i", EXAMPLES / "inventory")

    fleet.playbook("dkg.fleet.prime", *inventories, f"--vault-password-file={password}").succeeded()

    assert [(c["memory_mode"], c["import_roots"], c["bridge_token"]) for c in (read_json(h.config) for h in homes)] == [
        ("hooks", [str(homes[0].path / "src")], fleet.nodes["laptop-1"].token),
        ("hooks", [str(homes[1].path / "src")], "made-up-token-of-one-laptop"),
        ("tools-only", [], fleet.nodes["laptop-3"].token),
    ]
    assert read_json(homes[0].config)["exclude_paths"] == ["~/clients/*"]
    assert_every_guard_is_closed(homes[0])


def test_the_site_example_is_the_readmes_and_names_its_accounts_but_no_policy():
    example = yaml.safe_load((EXAMPLES / "site/hosts.yml").read_bytes())
    assert yaml.safe_load(re.search(r"# hosts\.yml\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]) == example
    assert {"dkg_users", "dkg_policy"}.intersection(example["all"]["vars"]) == {"dkg_users"}


def test_ansible_pull(fleet, tmp_path):
    repository = write(tmp_path / "repository/local.yml", (EXAMPLES / "pull/local.yml").read_bytes()).parent
    write(repository / "knowledge/logging.md", "Logs are JSON lines.")
    home = Home(fleet.controller.path)
    for folder in (home.agent_dir, home.path / ".gemini"):
        folder.mkdir(parents=True)
    commit_all(repository)
    fleet.controller.run("ansible-pull", "--url", repository.as_uri(), "--inventory", "localhost,").succeeded()
    assert ("Logs are JSON lines." in dkg_fleet(home, "list").stdout, (home.path / ".gemini/extensions").exists()) == (
        True,
        True,
    )
    assert read_json(home.config)["import_roots"] == [str(home.path / "src")]
    sent = write(tmp_path / "inbox/roaming.json", (home.path / ".cache/dkg-report/report.json").read_bytes())
    row = reports.report(tmp_path / "merged", {}, inventory=["roaming"], merge=[str(sent)]).rows["roaming"]
    assert (row["source"], row["flags"], row["policy"]["import_roots"]) == ("pull", [], [str(home.path / "src")])
    assert_every_guard_is_closed(home)
