import pytest

from tests.modules.history.sessions import Session, copy_fixtures
from tests.support.examples import examples_play, tap_syslog
from tests.support.playbooks import Controller

pytestmark = pytest.mark.slow


def test_the_examples_run_and_neither_controller_nor_log_sees_a_conversation(installed, root, node, tmp_path):
    copy_fixtures(installed)
    Session("templated", cwd="/work/{{ 7*7 }}").turn("Zebra").save(root)
    environment, syslog = tap_syslog(tmp_path / "tap")
    controller = Controller(tmp_path / "controller").add_host("laptop", installed, environment=environment)
    plays = [examples_play("prime_transcripts_info"), examples_play("prime_history")]
    plays[1]["module_defaults"] = {"group/dkg.fleet.prime": {"agent_dir": "~/.prime/agent"}}
    output = controller.playbook(plays, "-vvvv", "--diff").succeeded().output
    assert "cd /home/dev/project && prime-agent --resume 01a2ae34-b69b-7049-9969-109ae7994762" in output
    assert "/work/{{ 7*7 }}" in output
    assert len(node.turns) == 10
    assert "agent_dir=~/.prime/agent" in syslog.read_text()
    for text in ("Zebra", "staging", "TIMEOUT = ", "migration", node.token):
        assert text not in output + syslog.read_text()
