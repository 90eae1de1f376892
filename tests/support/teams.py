"""A fleet whose nodes are in one network, and which `dkg stop` and `dkg start` restart."""

import sys

from plugins.module_utils._shared.team_graphs import current_graph
from plugins.plugin_utils._team import steps, summary
from plugins.plugin_utils._team.inventory import Team
from plugins.plugin_utils._team.progress import Progress
from tests.doubles.node import DkgNode, Network, shared
from tests.doubles.node.server import Server
from tests.doubles.node.wire import Reply
from tests.support.fleet import Fleet
from tests.support.homes import Home, read_json, write
from tests.support.modules import run_module
from tests.support.tools import Tools

_COMMAND = """#!{python} -IS
import socket, sys
if sys.argv[1] == "--version":
    sys.exit(print("10.0.18"))
with socket.create_connection(("127.0.0.1", {port})) as connection:
    connection.sendall(f"GET /{name}/{{sys.argv[1]}} HTTP/1.0\\r\\n\\r\\n".encode())
    connection.recv(1)
"""


class Outcome:
    def __init__(self, progress, runs):
        summary.charge_leavers(progress)
        self.runs, self.failures, self.teams = runs, progress.failures, summary.results(progress)
        self.warnings = " ".join([*(result.warnings for _, result in runs), *summary.warnings(progress)])
        self.steps = [step for _, result in runs for step in result.get("steps", ())]
        self.changed = sorted({host for host, result in runs if result.get("changed")})


class TeamFleet(Fleet):
    def __init__(self, path):
        super().__init__(path)
        self.network, self.starts = Network(), []
        self._commands = Server(self._obey)
        self._commands.start()
        self.callback(self._commands.close)
        self.callback(self._commands.stop)

    def add_laptop(self, name, *, restartable=True, environment=None):
        home = self.homes[name] = Home(self.path / name)
        node = self.nodes[name] = DkgNode(home.dkg_home, home.agent_dir, network=self.network, name=name)
        if restartable:
            write(home.dkg_home / "config.json", {"name": name, "apiPort": node.port, "managedBy": "dkg.fleet"})
            command = _COMMAND.format(python=sys.executable, port=self._commands.port, name=name)
            write(home.path / ".local/bin/dkg", command, 0o755)
        self.controller.add_host(name, home, environment=environment)
        return self.enter_context(node)

    def _obey(self, request):
        name, verb = request.path.split("/")[1:]
        self.starts += [name] * (verb == "start")
        {"start": self.nodes[name].start, "stop": self.nodes[name].stop}[verb]()
        return Reply(200, {})

    def config(self, name):
        return read_json(self.homes[name].dkg_home / "config.json")

    def graph(self, name, team):
        return current_graph(team, {graph: one.listing for graph, one in self.nodes[name].graphs.items()})

    def lists(self, name, graph):
        """Whom this node takes for the members."""
        graphs, graph = self.nodes[name].graphs, self.graph(name, graph)
        return [other for other, node in self.nodes.items() if graph in graphs and graphs[graph].lists(node)]

    def laptop(self, name, team):
        """An agent on that host, with a store of its own."""
        home = Home(self.path / "agents" / name)
        tools = Tools(write(home.config, {}), home=home.path, cwd=home.path)
        return tools.configure(
            daemon_url=self.nodes[name].url, dkg_home=str(self.homes[name].dkg_home), team_graphs=[team]
        )

    def share(self, name, graph, text, action="add"):
        return self.laptop(name, graph).memory(action, text, team=graph)

    def claims(self, name, team):
        """Each fact in that host's store, with its author's name."""
        return sorted((item["text"], item.get("unverified_name")) for item in self.laptop(name, team).listed())

    def facts(self, name, graph):
        quads = shared.received(self.nodes[name], self.graph(name, graph))
        return sorted({quad["object"].strip('"') for quad in quads if quad["predicate"].endswith("teamFact")})

    def converge(self, *teams, offline=(), missing=(), leavers=None, check=False):
        """The playbook's steps with its modules, without the seconds that Ansible takes. `members` are host names."""
        listed = [Team._field_defaults | team | {"nodes": [team["curator"], *team["members"]]} for team in teams]
        hosts = [*(host for team in listed for host in team["nodes"]), *(leavers or ())]
        progress = Progress(
            listed, {host: {"host": host, "user": None, "address": None} for host in hosts}, {}, leavers
        )
        runs, progress.inventory = [], [name for name in self.homes if name not in missing]
        while calls := steps.next_step(progress)[1]:
            for host, call in ((host, call) for host, own in calls.items() for call in own):
                if host in offline:
                    progress.take(call, {"unreachable": True})
                    continue
                runs.append((host, run_module(call["module"], self.homes[host], check=check, **call["arguments"])))
                progress.take(call, runs[-1][1])
        return Outcome(progress, runs)
