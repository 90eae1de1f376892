"""CI runs these on the newest ansible-core too, whose masking differs."""

import pytest

from tests.support.fleet import edit_json
from tests.support.homes import write

pytestmark = pytest.mark.slow

OLD, NEIGHBOURS, PROMPT = "old-token-0123456789abcdef", "sk-neighbours-0123456789", "a-private-prompt"
VAULTED, PLAIN, WRONG = "vaulted-token-0123456789", "plain-token-0123456789", "wrong token\n0123456789abcdef"


@pytest.fixture
def secrets(fleet, syslog):
    """Hosts that get a new token from a vault, a variable or their own disk, and hosts on which the run fails."""
    password = write(fleet.controller.path / "password", "made-up")
    vault = write(fleet.controller.path / "host_vars/vault.yml", {"prime_adapter_bridge_token": VAULTED})
    fleet.controller.run("ansible-vault", "encrypt", f"--vault-password-file={password}", vault).succeeded()
    hosts = {
        "vault": {},
        "variable": {"prime_adapter_bridge_token": PLAIN},
        "disk": {},
        "broken": {"prime_adapter_bridge_token": PLAIN},
        "wrong-token": {"prime_adapter_bridge_token": WRONG},
        "wrong-state": {"prime_adapter_bridge_token": PLAIN, "prime_adapter_state": "gone"},
        "wrong-user": {"prime_adapter_bridge_token": PLAIN, "prime_adapter_users": ["not a name"]},
    }
    for name, variables in hosts.items():
        home = fleet.add(name, installed=True, environment=syslog.environment, **variables)
        edit_json(home.config, bridge_token=OLD)
        write(home.settings, f'{{"apiKey": "{NEIGHBOURS}", "extensions": []{"," * (name == "broken")}}}')
    return [OLD, NEIGHBOURS, PROMPT, VAULTED, PLAIN, "wrong token", *(node.token for node in fleet.nodes.values())]


def test_no_secret_reaches_the_output_the_report_or_the_syslog(fleet, syslog, secrets):
    loud = ("-vvvv", "--diff", "--vault-password-file=password")
    task = {"dkg.fleet.prime_message": {"text": "{{ prompt }}"}}
    rollout = fleet.playbook("dkg.fleet.rollout", *loud, dkg_rollout_batches=7)
    message = fleet.playbook([{"hosts": "disk", "gather_facts": False, "tasks": [task]}], *loud, prompt=PROMPT)
    removal = fleet.playbook("dkg.fleet.prime", *loud, "--limit=vault,variable,disk", prime_adapter_state="absent")

    assert rollout.output.count("(hidden, changed)") >= 3
    assert "No live session" in message.output
    assert (removal.status, syslog.runs() > 10) == (0, True)
    everything = [rollout.output, message.output, removal.output, syslog.text(), str(fleet.report())]
    assert [secret for secret in secrets if secret in "".join(everything)] == []
    assert max(map(len, syslog.text().splitlines())) < 2000, "The payload floods the log"
