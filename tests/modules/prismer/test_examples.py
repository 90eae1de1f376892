import time

import pytest

from tests.doubles.node.wire import Reply
from tests.support.examples import examples_play, tap_syslog
from tests.support.playbooks import Controller

pytestmark = pytest.mark.slow


def test_the_examples_run_and_the_target_logs_neither_prompt_nor_metadata(home, server, tmp_path):
    server.reply = lambda request: (
        Reply(200, {"ok": True, "output": request.body["prompt"]}) if request.body else Reply(503)
    )
    environment, syslog = tap_syslog(tmp_path / "tap")
    controller = Controller(tmp_path / "controller").add_host("laptop", home, environment=environment)
    echoed = {"ansible.builtin.assert": {"that": "answer.output == 'Reply with the one word pong.'"}}
    plays = [
        examples_play("prismer_health", url=server.url),
        examples_play("prismer_dispatch", url=server.url, then=[echoed]),
    ]

    started = time.time()
    output = controller.playbook(plays).succeeded().output
    assert "loopback_503" in output
    assert "changed=2" in output
    _, _, step = server.requests
    assert (step.body["stepIdx"], step.body["metadata"]) == (0, {"ticket": "OPS-12"})
    assert started + 119 < step.body["deadlineAt"] / 1000 < time.time() + 120

    logged = syslog.read_text()
    assert "release-notes-1.4" in logged
    assert not any(text in logged for text in ("pong", "last tag", "OPS-12", "ticket"))

    dry_run = controller.playbook([examples_play("prismer_dispatch", url=server.url)], "--check").succeeded()
    assert "changed=0" in dry_run.output
    assert len(server.requests) == 3
