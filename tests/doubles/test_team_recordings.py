"""Three doubles in one network answer as three real nodes did."""

import contextlib
import json
import re
from urllib.parse import quote

import pytest

from tests.doubles.node import DkgNode, Network, graphs
from tests.doubles.node.triples import Triples
from tests.doubles.test_node_recordings import as_sent_today
from tests.support.homes import FIXTURES, read_json

RECORDED = read_json(FIXTURES / "dkg-daemon" / "team.json")
IDENTITIES = {call["name"][0]: call["response"]["body"] for call in RECORDED[:3]}
TEAM, TEAM2, TEAM3 = (f"{IDENTITIES['A']['agentAddress']}/{name}" for name in ("team", "team2", "team3"))

# The recording leaves out most drafts, and all that is no call. Its later reads and the calls' names show them.
DRAFTS = {
    "early": "A before B joined", "a1": "A says hello", "a2": "A after C subscribed", "a3": "A after removal",
    "b1r": "withdrawn", "b1x": "refused", "b1y": "refused", "b2": "B after C joined", "b3": "B third",
    "b4": "B while A off", "b5": "B after A back", "b6": "B after removal",
    "c1": "C first", "c2": "C second", "c3": "C after removal",
    "g1": "replaced", "g2": "G2 from C", "g3": "G2 while C off", "g4": "G2 B first share", "g5": "G2 B second",
    "g6": "G2 after restore", "g7": "G2 from restored", "g8": "G2 after db gone",
    "h1": "OLD text", "h1r": "NEW text", "h2": "H2 after removal", "h3": "H3 after curator sync", "h4": "H4 from C",
    "h5": "H5 from A", "p1": "PLAIN text",
}  # fmt: skip
SUBJECTS = {"b1r": "b1", "b1x": "a1", "b1y": "early", "h1r": "h1"}
BEFORE = {
    154: [("share", "A", TEAM, "a2")],
    160: [("admit_in_lower_case", "C")],
    172: [("share", "B", TEAM, "b3"), ("stop", "A")],
    174: [("start", "A")],
    201: [("share", "A", TEAM2, "g1"), ("stop", "C")],
    203: [("start", "C")],
    204: [("stop", "C"), ("lose_store", "C"), ("start", "C")],
    207: [("share", "A", TEAM2, "g8"), ("stop", "B"), ("skip",), ("start", "B", 1000)],
    208: [("stop", "B"), ("start", "B", 0)],
    210: [("join", TEAM3)],
    211: [("stop", "B")],
    212: [("start", "B", 0)],
    216: [("share", "A", TEAM3, "h2"), ("refresh", "C", TEAM3)],
    220: [("share", "C", TEAM3, "h4"), ("share", "A", "plain", "p1")],
    225: [("skip",)],
}
# Later releases: creating answers 201, and a shared asset cannot be discarded.
LATER_STATUS = {136: 201, 153: 409}
ADDED_LATER = {"name", "alreadyExists", "status", "swmShared", "sealed", "publishReady"}
VARYING = {"issuedAtMs", "expiresAtMs", "signature", "timestamp", "jobId", "createdAt", "description", "phases"}
# How a sync went, in more detail than anything of ours reads.
LEFT_OUT = {"errors", "results", "perContextGraph", "hostCatchup", "standardInsertedTriples"}
JOB_DETAILS = {"includeWorkspace", "includeSharedMemory", "queuedAt", "startedAt", "finishedAt", "result", "error"}


class Run:
    def __init__(self, nodes):
        self.nodes, self.network = nodes, nodes["A"].network

    def draft(self, who, graph, name):
        subject = f"urn:example:fact:{SUBJECTS.get(name, name)}"
        quad = {"subject": subject, "predicate": "http://schema.org/text", "object": f'"{DRAFTS[name]}"'}
        body = {"contextGraphId": graph, "quads": [quad]}
        self.nodes[who].call("POST", f"/api/knowledge-assets/{name}/wm/write", body)

    def share(self, who, graph, name):
        self.draft(who, graph, name)
        answer = self.nodes[who].call("POST", f"/api/knowledge-assets/{name}/swm/share", {"contextGraphId": graph})
        assert answer[0] == 200, answer

    def stop(self, who):
        self.nodes[who].stop()

    def start(self, who, ttl_ms=None):
        node = self.nodes[who]
        config = {"listenPort": 9101 + "ABC".index(who), **({} if ttl_ms is None else {"sharedMemoryTtlMs": ttl_ms})}
        config["bootstrapPeers"] = [self.nodes["B" if who == "A" else "A"].multiaddr]
        (node.dkg_home / "config.json").write_text(json.dumps(config))
        node.start()

    def lose_store(self, who):
        node = self.nodes[who]
        node.graphs, node.assets, node.triples = graphs.of_a_fresh_node(), {}, Triples()

    def admit_in_lower_case(self, who):
        path = f"/api/context-graph/{quote(TEAM, safe='')}/add-participant"
        self.nodes["A"].call("POST", path, {"agentAddress": self.nodes[who].agent_address.lower()})

    def skip(self):
        self.network.skip(days=0.001)

    def join(self, graph):
        self.network.team(graph, *self.nodes.values())

    def refresh(self, who, graph):
        body = {"contextGraphId": graph, "peerId": self.nodes["A"].peer_id, "includeDurable": True}
        self.nodes[who].call("POST", "/api/shared-memory/catchup", body)

    def replay(self, call):
        for step, *arguments in BEFORE.get(call["seq"], []):
            getattr(self, step)(*arguments)
        who, request = call["name"][0], call["request"]
        shared = re.fullmatch(r"/api/assertion/(\w+)/promote", request["path"])
        if shared and shared[1] in DRAFTS:
            self.draft(who, request["body"]["contextGraphId"], shared[1])
        return self.nodes[who].call(*as_sent_today(request))


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    network, nodes = Network(), {}
    with contextlib.ExitStack() as running:
        for port, (who, identity) in enumerate(IDENTITIES.items(), 9101):
            folder = tmp_path_factory.mktemp(who)
            (folder / "config.json").write_text(json.dumps({"listenPort": port}))
            node = DkgNode(folder, folder / "agent", network=network, name=identity["name"])
            node.is_rc_10 = True  # as the recorded node
            node.peer_id, node.agent_address = identity["peerId"], identity["agentAddress"]
            nodes[who] = running.enter_context(node)
        run = Run(nodes)
        return {call["seq"]: run.replay(call) for call in RECORDED}


def comparable(value, key=""):
    if key in VARYING:
        return type(value).__name__
    if key.endswith("InsertedTriples"):
        return value > 0
    if isinstance(value, dict):
        return {name: comparable(item, name) for name, item in value.items() if name not in LEFT_OUT}
    if isinstance(value, list):
        return sorted(map(comparable, value), key=lambda item: json.dumps(item, sort_keys=True))
    if key == "error":  # the double has no encryption keys to name, and lists objections in its own order
        return sorted(re.split(r"(?<=agent\(s\)): | \| ", re.sub(r"did:dkg:agent:\w+#x25519-\w+: ", "", value)))
    return value


@pytest.mark.parametrize("call", RECORDED, ids=lambda call: f"{call['seq']} {call['name']}")
def test_answers_as_recorded(call, answers):
    (status, body), real = answers[call["seq"]], call["response"]["body"]

    assert status == LATER_STATUS.get(call["seq"], call["response"]["status"]), body
    if "jobId" in real:
        real = {key: value for key, value in real.items() if key not in JOB_DETAILS}
    if status != 409:
        ours = {key: value for key, value in body.items() if key in real or key not in ADDED_LATER}
        assert comparable(ours) == comparable(real)
