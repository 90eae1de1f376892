import shutil

import pytest

from tests.support.homes import FIXTURES, read_json, write
from tests.support.tools import stored_turns

pytestmark = pytest.mark.slow


def test_one_module_run_for_each_host_first_run_or_not(fleet, syslog):
    fleet.add("laptop", environment=syslog.environment)
    assert "changed=1" in fleet.playbook("dkg.fleet.prime").succeeded().output
    assert syslog.runs() == 1
    assert "changed=0" in fleet.playbook("dkg.fleet.prime").succeeded().output
    assert syslog.runs() == 2


def test_the_role_takes_a_template_of_the_users_and_leaves_a_list_of_results(fleet):
    home = fleet.add("laptop")
    write(fleet.controller.path / "templates/dkg.json.j2", '{"context_graph": {{ inventory_hostname | to_json }}}')
    role = {"include_role": {"name": "dkg.fleet.prime_adapter"}}
    check = {"assert": {"that": "prime_adapter_result | map(attribute='status') | list == ['configured']"}}
    plays = [{"hosts": "all", "gather_facts": False, "tasks": [task]} for task in (role, check)]
    fleet.playbook(plays, prime_adapter_config_template="templates/dkg.json.j2").succeeded()
    assert read_json(home.config)["context_graph"] == "laptop"


def test_variables_from_the_command_line_mean_what_they_say(fleet):
    home = fleet.add("laptop")
    lists = "prime_adapter_users= prime_adapter_import_roots=/a,/b"
    settings = "prime_adapter_allow_direct_publish=false prime_adapter_allow_context_graph_admin_tools=yes"
    more = """prime_adapter_import_history=no prime_adapter_config='{"context_graph": "team"}'"""
    fleet.playbook("dkg.fleet.prime", "-e", settings, "-e", lists, "-e", more).succeeded()
    config = read_json(home.config)
    assert config["context_graph"] == "team"
    assert (config["allow_direct_publish"], config["allow_context_graph_admin_tools"]) == (False, True)
    assert config["import_roots"] == ["/a", "/b"]


def test_a_wrong_value_fails_its_own_host_and_is_named(fleet):
    wrong = {
        "prime_adapter_daemon_url": "localhost:9200",
        "prime_adapter_allow_direct_publish": "perhaps",
        "prime_adapter_state": "gone",
    }
    homes = [fleet.add(f"host{number}", **{name: wrong[name]}) for number, name in enumerate(wrong)]
    well = fleet.add("well")
    run = fleet.playbook("dkg.fleet.prime")
    assert all(variable in run.output for variable in wrong)
    assert [home.agent_dir.exists() for home in (*homes, well)] == [False, False, False, True]


def test_history_is_imported_only_when_asked_and_also_while_the_node_is_down(fleet):
    for name in ("default", "asked", "down"):
        home = fleet.add(name, **({} if name == "default" else {"prime_adapter_import_history": True}))
        shutil.copytree(FIXTURES / "prime-transcripts", home.agent_dir)
    fleet.nodes["down"].stop()
    fleet.playbook("dkg.fleet.prime").succeeded()
    assert [bool(stored_turns(home)) for home in fleet.homes.values()] == [False, True, True]


def test_a_dry_run_of_the_import_asks_the_node_that_setup_would(fleet):
    home = fleet.add("laptop", prime_adapter_import_history=True, prime_adapter_dkg_home="~/elsewhere")
    shutil.copytree(FIXTURES / "prime-transcripts", home.agent_dir)
    home.dkg_home.rename(home.path / "elsewhere")
    play = {"hosts": "all", "gather_facts": False, "roles": ["dkg.fleet.prime_adapter"]}
    play["tasks"] = [{"assert": {"that": "prime_adapter_result[0].steps[-1] == 'import 9 past turn(s)'"}}]
    fleet.playbook([play], "--check").succeeded()


def test_a_template_in_the_current_folder_is_found_by_the_playbook(fleet):
    home = fleet.add("laptop")
    write(fleet.controller.path / "mine.j2", '{"context_graph": 2026, "allow_direct_publish": "yes"}')
    fleet.playbook("dkg.fleet.prime", prime_adapter_config_template="mine.j2").succeeded()
    assert read_json(home.config).items() >= {"context_graph": "2026", "allow_direct_publish": True}.items()


def test_a_template_can_build_on_the_roles_own(fleet):
    home = fleet.add("laptop", prime_adapter_memory_mode="tools-only")
    template = "{{ lookup('template', 'dkg.json.j2') | from_json | combine({'context_graph': 'team'}) | to_json }}"
    write(fleet.controller.path / "mine.j2", template)
    fleet.playbook("dkg.fleet.prime", prime_adapter_config_template="mine.j2").succeeded()
    assert read_json(home.config).items() >= {"context_graph": "team", "memory_mode": "tools-only"}.items()


def test_a_null_guard_is_closed(fleet):
    home = fleet.add("laptop", prime_adapter_allow_direct_publish=None)
    fleet.playbook("dkg.fleet.prime").succeeded()
    assert read_json(home.config)["allow_direct_publish"] is False


def test_history_has_a_tag_of_its_own(fleet):
    home = fleet.add("laptop", prime_adapter_import_history=True)
    shutil.copytree(FIXTURES / "prime-transcripts", home.agent_dir)
    fleet.playbook("dkg.fleet.prime", "--skip-tags=prime_adapter_history").succeeded()
    assert (home.entry.exists(), bool(fleet.nodes["laptop"].turns)) == (True, False)
    fleet.playbook("dkg.fleet.prime", "--tags=prime_adapter_history").succeeded()
    assert fleet.nodes["laptop"].turns


def test_a_module_without_an_action_plugin_of_its_own_takes_defaults_and_checks_the_account(fleet):
    fleet.add("laptop")
    defaults = {"group/dkg.fleet.prime": {"user": "not a name"}}
    play = {"hosts": "all", "gather_facts": False, "collections": ["dkg.fleet"], "tasks": [{"prime_health": None}]}
    assert "not a plain account name" in fleet.playbook([{**play, "module_defaults": defaults}]).output
    fleet.playbook([play]).succeeded()
