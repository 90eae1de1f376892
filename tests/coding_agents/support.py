"""The hook and the MCP server, started by the very lines that setup gives to the hosts."""

import contextlib
import itertools
import json
import subprocess
import uuid

import psutil
from dkg_fleet.shared.connections import CODING_AGENTS

from tests.support.agents import PATIENCE, wait_for
from tests.support.homes import read_json, write
from tests.support.modules import run_module
from tests.support.transcripts import ROWS
from tests.support.workers import await_worker


def connect(home, name, **config):
    run_module(f"{name}_adapter", home, config=config).succeeded()


def settle(home):
    """Wait for what the hooks go on doing after they have answered."""

    def is_ours(process):
        with contextlib.suppress(psutil.Error):
            return "hook" in process.cmdline() and process.environ().get("HOME") == str(home.path)

    wait_for(lambda: not any(map(is_ours, psutil.process_iter())), "the hooks to end")
    await_worker(home)


class Host:
    """One session of a host, with the input that the real one gives."""

    def __init__(self, home, name, cwd=None, **environment):
        self.home, self.agent, self.cwd = home, CODING_AGENTS[name], cwd or home.path
        self.environment = home.environ(**environment)
        self.folder = home.path / self.agent.folder
        self.config = self.agent.connection(self.folder).config
        self.rows = ROWS[name].new(home, self.cwd)
        self.session_id, self.transcript, self.turn_id = self.rows.session_id, self.rows.path, None

    def configure(self, **keys):
        write(self.config, read_json(self.config) | keys)

    def send(self, content):
        """The hook's answer, as soon as the host has it."""
        options = {"env": self.environment, "cwd": self.cwd, "timeout": PATIENCE}
        done = subprocess.run(self.agent.hook["command"], shell=True, input=content, capture_output=True, **options)
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout or "{}")

    def event(self, name, **fields):
        common = {"session_id": self.session_id, "transcript_path": str(self.transcript), "cwd": str(self.cwd)}
        turn = {"prompt_id" if self.agent.name == "claude" else "turn_id": self.turn_id}
        return self.send(json.dumps({"hook_event_name": name, **common, **turn, **fields}, separators=",:").encode())

    def prompt(self, text, source=None, **fields):
        """What is recalled for it."""
        self.turn_id = str(uuid.uuid4())
        self.answer = self.event("UserPromptSubmit", prompt=text, **fields)
        self.rows.prompt(text, self.turn_id, **({"promptSource": source} if source else {}))
        return self.answer.get("hookSpecificOutput", {}).get("additionalContext", "")

    def stop(self, reply="Done.", **fields):
        self.rows.answer(reply).stop()
        answer = self.event("Stop", last_assistant_message=reply, **fields)
        settle(self.home)
        return answer

    def turn(self, text, reply="Done.", **fields):
        recalled = self.prompt(text, **fields)
        self.stop(reply, **fields)
        return recalled

    @contextlib.contextmanager
    def server(self, command=None):
        command = command or [self.agent.server["command"], *self.agent.server["args"]]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, env=self.environment, cwd=self.cwd, **pipes) as process:
            yield Client(process)
            assert process.communicate(timeout=PATIENCE)[0] == b""
        assert process.returncode == 0


class Client:
    def __init__(self, process):
        self._process, self._ids = process, itertools.count()

    def write(self, line):
        self._process.stdin.write((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n")
        self._process.stdin.flush()

    def read(self):
        return json.loads(self._process.stdout.readline())

    def request(self, method, **params):
        self.write({"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params})
        return self.read()

    def tools(self):
        return {tool["name"]: tool for tool in self.request("tools/list")["result"]["tools"]}

    def call(self, tool, **arguments):
        """The result, or the text of a refusal."""
        result = self.request("tools/call", name=tool, arguments=arguments)["result"]
        text = result["content"][0]["text"]
        return text if result["isError"] else json.loads(text)
