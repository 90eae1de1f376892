"""The tools under the skill's names, without its event loop: `Tools(home.config).memory("add", "A fact")`."""

from dkg_fleet.recall.prompt import as_item, recall
from dkg_fleet.settings import Settings
from dkg_fleet.shared import rdf
from dkg_fleet.tools.table import TOOLS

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
        return list(map(as_item, recall(self.settings, prompt, 600)))

    def found(self, query, **arguments):
        return [hit["snippet"] for hit in self.memory_search(query, **arguments)["hits"]]


def store_turn(node, user, agent, session="earlier", **fields):
    turn = {"sessionId": session, "userMessage": user, "assistantReply": agent, **fields}
    assert node.call("POST", "/api/prime-agent-channel/persist-turn", turn)[0] == 200


def upstream_fact(target, text):
    subject = f"urn:hermes:research:{target}"
    return {"subject": subject, "predicate": "urn:hermes:content", "object": rdf.literal(f"[{target}]\n{text}")}


def store_quads(node, quads):
    """Straight into the memory asset, as another program would."""
    node.call("POST", "/api/context-graph/create", {"id": "agent-context", "name": "Agent Context", "accessPolicy": 1})
    body = {"contextGraphId": "agent-context", "quads": quads}
    assert node.call("POST", "/api/knowledge-assets/memory/wm/write", body)[0] == 200
