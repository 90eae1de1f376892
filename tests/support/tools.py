"""The tools under the skill's names, without its event loop: `Tools(home.config).memory("add", "A fact")`."""

import json
import subprocess
from pathlib import Path

from dkg_tools import TOOLS, Settings, rdf
from dkg_tools.client import Node
from dkg_tools.recall import recall

from tests.support.agents import NODE_DIR
from tests.support.homes import read_json, write

TRIPLE = {"subject": "urn:service:ledger", "predicate": "http://schema.org/name", "object": "Ledger"}


class Tools:
    def __init__(self, config):
        self.config = config

    def __getattr__(self, name):
        tool = TOOLS.get(name) or TOOLS.get(f"dkg_{name}")
        if not tool:
            raise AttributeError(name)
        names = [parameter.name for parameter in tool.parameters]
        return lambda *given, **named: tool.call(self.settings, dict(zip(names, given, strict=False), **named))

    @property
    def settings(self):
        return Settings.load(self.config, "prime_adapter")

    def configure(self, **keys):
        write(self.config, (read_json(self.config) if self.config.exists() else {}) | keys)
        return self

    def recall(self, prompt):
        return recall(Node(self.settings), prompt)

    def recall_in_typescript(self, prompts):
        """For each prompt, the `items` and the `ms` that they took."""
        command = [NODE_DIR / "node", Path(__file__).with_name("recall.ts")]
        request = json.dumps({"config": read_json(self.config), "prompts": prompts})
        return list(map(json.loads, subprocess.check_output(command, input=request.encode()).splitlines()))

    def found(self, query, **arguments):
        return [hit["snippet"] for hit in self.memory_search(query, **arguments)["hits"]]


def store_turn(node, user, agent):
    turn = {"sessionId": "earlier", "userMessage": user, "assistantReply": agent}
    assert node.call("POST", "/api/prime-agent-channel/persist-turn", turn)[0] == 200


def upstream_fact(target, text):
    subject = f"urn:hermes:research:{target}"
    return {"subject": subject, "predicate": "urn:hermes:content", "object": rdf.literal(f"[{target}]\n{text}")}


def store_quads(node, quads):
    """Straight into the memory asset, as another program would."""
    node.call("POST", "/api/context-graph/create", {"id": "agent-context", "name": "Agent Context", "accessPolicy": 1})
    body = {"contextGraphId": "agent-context", "quads": quads}
    assert node.call("POST", "/api/knowledge-assets/memory/wm/write", body)[0] == 200
