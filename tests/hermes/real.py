"""The real Hermes, which `make setup` installs, in a scratch home and against a scripted model."""

import contextlib
import json
import os
import pty
import shutil
import socket
import subprocess
import threading
import urllib.error
import urllib.request
import uuid

import yaml

from tests.support.agents import PATIENCE, wait_for
from tests.support.homes import ROOT, write

BIN = ROOT / ".build" / "hermes" / "bin"

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_url():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"http://127.0.0.1:{probe.getsockname()[1]}"


def fetch(url, body=None, headers=None):
    """The status and the parsed body."""
    content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    request = urllib.request.Request(url, content, {"Content-Type": "application/json", **(headers or {})})
    try:
        response = _DIRECT.open(request, timeout=PATIENCE)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, json.load(response)


def answers(url):
    with contextlib.suppress(OSError):
        return fetch(f"{url}/health")[0] == 200
    return False


class Hermes:
    def __init__(self, home, profile, model, closed_url):
        self.home, self.profile, self.url = home, profile, free_url()
        # Whatever Hermes would fetch from the internet goes to a port that refuses it.
        proxies = dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY"], closed_url)
        self._environment = {**proxies, "NO_PROXY": "127.0.0.1", "HERMES_HOME": str(profile.path)}
        settings = {
            "model": {
                "provider": "custom",
                "default": "m",
                "base_url": model.url,
                "api_key": "k",
                "context_length": 2**18,
            },
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
            "model_catalog": {"enabled": False},
            "auxiliary": {"title_generation": {"enabled": False}},
            "agent": {"api_max_retries": 1},
            "memory": {"provider": "holographic", "nudge_interval": 0},
        }
        write(profile.settings, "# mine\n" + yaml.safe_dump(settings))

    def run(self, *arguments, **environment):
        return subprocess.run(**self.options(arguments, environment), capture_output=True, text=True, timeout=PATIENCE)

    def python(self, code):
        options = {**self.options([], {}), "args": [BIN / "python", "-c", code]}
        done = subprocess.run(**options, capture_output=True, text=True, timeout=PATIENCE)
        assert done.returncode == 0, done.stderr
        return done.stdout

    @contextlib.contextmanager
    def terminal(self, *arguments, cwd):
        ours, theirs = pty.openpty()
        options = {**self.options(arguments, {"TERM": "xterm"}), "cwd": cwd, "stdin": theirs}
        process = subprocess.Popen(**options, stdout=theirs, stderr=theirs)
        os.close(theirs)
        try:
            yield Terminal(process, ours)
        finally:
            process.kill()
            process.wait()
            os.close(ours)

    def add_bot(self):
        """On the platform of chat_platform/, open to everybody."""
        shutil.copytree(ROOT / "tests" / "hermes" / "chat_platform", self.profile.path / "plugins" / "testchat")
        self.profile.rewrite_as_hermes_does(
            plugins={"enabled": ["testchat"]}, platforms={"testchat": {"enabled": True}}
        )
        write(self.profile.env, "GATEWAY_ALLOW_ALL_USERS=true\n", 0o600)

    def chat(self, user, chat_type, text, **more):
        """Write to this profile's bot, and wait until it has dealt with the message."""
        message = self.profile.path / "testchat" / f"{uuid.uuid4().hex}.new"
        source = {"user_id": user, "chat_type": chat_type, "chat_id": user if chat_type == "dm" else "room"}
        write(message, {"source": source, "text": text, **more}).rename(message.with_suffix(".json"))
        wait_for(message.with_suffix(".done").exists, "the bot's answer")

    @contextlib.contextmanager
    def gateway(self, until=None):
        with (self.home.path / "gateway.out").open("w") as output:
            process = subprocess.Popen(**self.options(["gateway", "run"], {}), stdout=output, stderr=output)
        try:
            wait_for(lambda: process.poll() is not None or (until() if until else answers(self.url)), "the gateway")
            assert process.poll() is None, (self.home.path / "gateway.out").read_text()
            yield process
        finally:
            process.kill()
            process.wait()

    def ask(self, text, session, *, system=None, prefix=""):
        headers = {
            "Authorization": f"Bearer {self.profile.variables['API_SERVER_KEY']}",
            "X-Hermes-Session-Id": session,
        }
        messages = [{"role": "system", "content": system}] * bool(system) + [{"role": "user", "content": text}]
        status, reply = fetch(f"{self.url}{prefix}/v1/chat/completions", {"messages": messages}, headers)
        assert status == 200, reply
        return reply["choices"][0]["message"]["content"]

    @property
    def log(self):
        return (self.profile.path / "logs" / "agent.log").read_text()

    @property
    def gateway_log(self):
        return (self.profile.path / "logs" / "gateway.log").read_text()

    def options(self, arguments, environment):
        variables = self.home.environ(**self._environment, **environment)
        return {
            "args": [BIN / "hermes", *arguments],
            "env": variables,
            "cwd": self.home.path,
            "stdin": subprocess.DEVNULL,
        }


class Terminal:
    def __init__(self, process, descriptor):
        self.process, self._descriptor, self.shown = process, descriptor, ""
        threading.Thread(target=self._watch, daemon=True).start()

    def enter(self, line):
        os.write(self._descriptor, line.encode())
        wait_for(lambda: line.split()[-1] in self.shown, "the echo")
        os.write(self._descriptor, b"\r")

    def _watch(self):
        with contextlib.suppress(OSError):
            while chunk := os.read(self._descriptor, 65536):
                self.shown += chunk.decode(errors="replace")


def offered(request):
    return {tool["function"]["name"] for tool in request.body["tools"]}


def tool_results(request):
    return [json.loads(text) for text in request.texts("tool")]
