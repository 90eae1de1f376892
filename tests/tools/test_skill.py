"""The kernel skill as the adapter installs it."""

import re
import subprocess

import pytest
from dkg_fleet.tools.table import TOOLS
from uv import find_uv_bin

from tests.support.homes import ROOT, write
from tests.support.modules import run_module
from tests.support.playbooks import TARGET_PYTHON
from tests.support.workers import await_worker
from tests.tools import reference

GUIDE = (ROOT / "extension" / "prime" / "skill" / "SKILL.md").read_text()
CELL = """
import ast, asyncio, sys, dkg
asyncio.run(eval(compile(sys.argv[1], "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)))
"""


@pytest.fixture
def skill(home, node):
    run_module("prime_adapter", home).succeeded()
    return home.agent_dir / "skills" / "dkg"


@pytest.fixture
def cell(home, skill, tmp_path):
    """Runs code in a new Python, into which the skill was put as Prime Agent does it, but with no index or cache."""
    python = tmp_path / "kernel" / "bin" / "python"
    for command in (
        ["venv", "--python", TARGET_PYTHON, python.parents[1]],
        ["pip", "install", "--no-index", "--python", python, "--editable", skill],
    ):
        subprocess.run([find_uv_bin(), "--offline", "--no-cache", *command], env=home.environ(), check=True)

    def cell(code, **environment):
        options = {"env": home.environ(**environment), "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run([python, "-c", CELL, code], cwd=tmp_path, text=True, **options).stdout

    return cell


def test_the_guides_examples_run(cell, home, node):
    run_module("prime_adapter", home, config={"allow_sharing": ["team-notes"]}).succeeded()
    assert cell("\n".join(re.findall("```python\n(.*?)```", GUIDE, re.DOTALL))) == ""
    await_worker(home)
    assert {asset.name: asset.state for asset in node.assets.values()} == {"memory": "created", "services": "promoted"}


def test_functions_are_typed_and_documented(cell):
    text = cell("help(dkg.query); await dkg.status()")
    assert "async query(sparql: str, context_graph_id: str = None" in text
    assert "assertion_name: Read only this asset." in text


def test_guards_follow_the_role_and_not_the_environment(cell, home, tmp_path):
    publish = 'await dkg.knowledge_asset_publish("team", "services")'
    decoy = write(tmp_path / "agent" / home.config.relative_to(home.agent_dir), {"allow_direct_publish": True})
    refused = cell(publish, DKG_ALLOW_DIRECT_PUBLISH="1", PRIME_AGENT_CODING_AGENT_DIR=str(decoy.parents[1]))
    assert "GuardError" in refused
    assert "prime_adapter_allow_direct_publish" in refused
    run_module("prime_adapter", home, config={"allow_direct_publish": True}).succeeded()
    assert "CONTEXT_GRAPH_NOT_FOUND" in cell(publish)


def test_a_session_that_is_not_kept_saves_no_fact(cell, home):
    save, kernel = 'await dkg.memory("add", "Tea is green.")', {"RLM_GLOBAL_HARNESS_STATE_DIR": "/harness"}
    for folder in ({}, {"RLM_SESSION_DIR": "/tmp/prime-agent-rlm-Ab12Cd/sub-0123abcd"}):
        assert "session that is not kept" in cell(save, **kernel, **folder)
    assert cell(save, **kernel, RLM_SESSION_DIR=str(home.agent_dir / "session-artifacts/one")) == ""


def test_no_fact_is_saved_while_the_kernel_is_in_an_excluded_folder(cell, home):
    (secret := home.path / "secret").mkdir()
    run_module("prime_adapter", home, config={"exclude_paths": ["~/secret"]}).succeeded()
    save = 'await dkg.memory("add", "Tea is green.")'
    assert "exclude" in cell(f"import os; os.chdir({str(secret)!r}); {save}")
    assert cell(save) == ""


def test_a_publish_that_outlasts_its_cell_is_not_sent_twice(cell, home, node):
    run_module("prime_adapter", home, config={"allow_direct_publish": True}).succeeded()
    node.inject("*/vm/publish", 200, {"status": "confirmed"}, delay=0.5)
    code = """
publish = lambda: dkg.knowledge_asset_publish("team", "services")
cut_short = asyncio.ensure_future(publish())
await asyncio.sleep(0)
cut_short.cancel()
print((await publish())["status"], (await publish())["status"])
"""
    assert cell(code) == "confirmed confirmed\n"
    assert len([request for request in node.requests if request.path.endswith("/vm/publish")]) == 2


def test_a_skill_that_has_run_is_no_drift_and_goes_without_a_trace(cell, home, skill):
    assert cell("await dkg.status()") == ""
    assert list(skill.rglob("__pycache__"))
    assert not run_module("prime_adapter", home)["changed"]
    run_module("prime_adapter", home, state="absent").succeeded()
    assert not skill.exists()


def test_the_guide_names_every_function():
    for name in TOOLS:
        assert re.search(rf"(`|dkg\.){re.sub('^dkg_(knowledge_asset_)?', '', name)}\b", GUIDE), name


def test_the_reference_page_is_current():
    assert reference.PATH.read_text() == reference.page(), reference.COMMAND
