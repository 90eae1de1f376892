"""The real coding agents, which `make test` installs, in a scratch home and against a scripted model.

done = Claude(home, model).run("Hello")   # one turn with no terminal; a CompletedProcess
"""

import contextlib
import json
import platform
import socket
import subprocess
import sys
from types import MappingProxyType

from tests.doubles.model import Answer
from tests.hermes.real import Hermes
from tests.hermes.support import Profile
from tests.support.agents import PATIENCE, run_once
from tests.support.homes import ROOT, read_json, write
from tests.support.modules import run_module

PACKAGES = ROOT / ".build" / "coding-agents" / "node_modules"

_PLATFORM = f"{sys.platform}-{'x64' if platform.machine() == 'x86_64' else 'arm64'}"


class _Program:
    variables, allowing_commands, tool_prefix = MappingProxyType({}), (), "mcp__dkg-fleet__"

    def __init__(self, home, model):
        self.home, self.model = home, model

    def run(self, prompt, *arguments, cwd=None, **environment):
        with closed_proxy() as proxies:
            options = {"env": self.home.environ(**proxies, **self.variables, **environment), "timeout": PATIENCE}
            command = [*self.command, *arguments]
            done = subprocess.run(
                command, input=prompt, cwd=cwd or self.home.path, **options, capture_output=True, text=True
            )
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    @property
    def interactive(self):
        return self.command

    def trust(self, folder):
        """For one that would ask about it at a terminal."""

    def shell(self, command):
        return Answer(tool=(self.shell_tool, {"command": command}))

    def ask(self, prompt, *answers, cwd=None):
        """A turn in which it may run commands. Returns all that the model got in the last request."""
        self.model.reset()
        self.model.script(*answers)
        self.run(prompt, *self.allowing_commands, cwd=cwd)
        return json.dumps(self.model.requests[-1].body)


class Claude(_Program):
    name, shell_tool, allowing_commands = "claude", "Bash", ("--allowedTools=Bash",)
    not_kept = "--no-session-persistence"
    allowing_our_tools = ("--allowedTools=mcp__dkg-fleet",)

    @property
    def command(self):
        return [PACKAGES / f"@anthropic-ai/claude-code-{_PLATFORM}/claude", "--print"]

    @property
    def interactive(self):
        return self.command[:1]

    def trust(self, folder):
        answers = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["made-up-model-key"]}}
        path = self.home.path / ".claude.json"
        write(path, read_json(path) | answers | {"projects": {str(folder): {"hasTrustDialogAccepted": True}}})

    @property
    def variables(self):
        switches = ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER"]
        model = {"ANTHROPIC_BASE_URL": self.model.url.removesuffix("/v1"), "ANTHROPIC_API_KEY": "made-up-model-key"}
        return {**model, **dict.fromkeys(switches, "1")}


class Codex(_Program):
    name, allowing_commands = "codex", ("--dangerously-bypass-approvals-and-sandbox",)
    not_kept = "--ephemeral"
    allowing_our_tools = (
        '--config=mcp_servers.dkg-fleet.default_tools_approval_mode="approve"',
        "--config=mcp_servers.dkg-fleet.required=true",  # or on a busy machine its first request goes without them
    )

    @property
    def command(self):
        settings = {
            "model": "scripted",
            "model_provider": "double",
            "model_providers.double.name": "double",
            "model_providers.double.base_url": self.model.url,
            "model_providers.double.wire_api": "responses",
            "analytics.enabled": False,
            "feedback.enabled": False,
            "check_for_update_on_startup": False,
            "features.plugins": False,
            "features.apps": False,
        }
        (program,) = PACKAGES.glob(f"@openai/codex-{_PLATFORM}/vendor/*/bin/codex")
        options = [f"--config={key}={json.dumps(value)}" for key, value in settings.items()]
        return [program, "exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", *options]

    @property
    def interactive(self):
        return [word for word in self.command if word not in ("exec", "--skip-git-repo-check")]

    def trust(self, folder):
        path = self.home.path / ".codex/config.toml"
        write(path, f'{path.read_text()}\n[projects."{folder}"]\ntrust_level = "trusted"\n')

    def shell(self, command):
        return Answer(tool=("exec_command", {"cmd": command, "yield_time_ms": 30_000}))


class Gemini(_Program):
    name, shell_tool, allowing_commands = "gemini", "run_shell_command", ("--approval-mode=yolo",)
    allowing_our_tools, tool_prefix = allowing_commands, "mcp_dkg-fleet_"

    def __init__(self, home, model):
        super().__init__(home, model)
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        write(home.path / ".gemini/settings.json", f"// Mine\n{json.dumps(settings)}")

    @property
    def command(self):
        return [PACKAGES / ".bin/gemini", "--model=gemini-2.5-flash"]

    @property
    def variables(self):
        model = {"GOOGLE_GEMINI_BASE_URL": self.model.url.removesuffix("/v1"), "GEMINI_API_KEY": "made-up-model-key"}
        return {**model, "GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_CLI_NO_RELAUNCH": "true"}


class Copilot(_Program):
    name, shell_tool, allowing_commands = "copilot", "bash", ("--allow-all-tools",)
    allowing_our_tools, tool_prefix = allowing_commands, "dkg-fleet-"
    command = (PACKAGES / f"@github/copilot-{_PLATFORM}/copilot",)

    def __init__(self, home, model):
        super().__init__(home, model)
        (home.path / ".copilot").mkdir()

    @property
    def variables(self):
        model = {"COPILOT_PROVIDER_BASE_URL": self.model.url, "COPILOT_MODEL": "scripted"}
        # It unpacks 235 MB there.
        cache = {"XDG_CACHE_HOME": str(PACKAGES.parent / "cache")}
        return {**model, **cache, "COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"}

    def run(self, prompt, *arguments, **options):
        return super().run("", *arguments, f"--prompt={prompt}", **options)

    def shell(self, command):
        return Answer(tool=("bash", {"command": command, "description": "Run it"}))


class OpenCode(_Program):
    name, shell_tool, allowing_our_tools, tool_prefix = "opencode", "bash", (), "dkg-fleet_"
    command = (PACKAGES / f"opencode-{_PLATFORM}/bin/opencode", "run")
    interactive, shell = command[:1], Copilot.shell

    def __init__(self, home, model):
        super().__init__(home, model)
        options = {"baseURL": model.url, "apiKey": "made-up-model-key"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"scripted": {}}}
        settings = json.dumps({"provider": {"double": provider}, "model": "double/scripted"})
        write(home.path / ".config/opencode/opencode.jsonc", f"// Mine\n{settings[:-1]},}}")

    @property
    def variables(self):
        switches = (
            f"OPENCODE_DISABLE_{name}" for name in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        )
        return {**dict.fromkeys(switches, "1"), "npm_config_offline": "true"}


class _Pi(_Program):
    shell_tool = "bash"

    def run(self, prompt, cwd=None):
        assert run_once(self.home, self.model.url, prompt, cwd=cwd).returncode == 0


class _Hermes(_Program):
    shell_tool = "terminal"

    def __init__(self, home, model, closed):
        super().__init__(home, model)
        self.real = Hermes(home, Profile.of(home), model, closed)

    def run(self, prompt, cwd=None):
        options = {**self.real.options(["chat", "-Q", "-q", prompt], {}), "cwd": cwd or self.home.path}
        subprocess.run(**options, capture_output=True, timeout=PATIENCE, check=True)


PROGRAMS = {program.name: program for program in (Claude, Codex, Gemini, Copilot, OpenCode)}


@contextlib.contextmanager
def any_agent(name, home, model):
    """The real program, connected with no node."""
    with closed_url() as closed:
        program = _Hermes(home, model, closed) if name == "hermes" else PROGRAMS.get(name, _Pi)(home, model)
        config = {"use_node": False, **({"gateway_url": closed} if name == "hermes" else {})}
        run_module("dkg_adapter", home, agents=[name], config=config).succeeded()
        yield program


@contextlib.contextmanager
def closed_url():
    """A port that refuses connections, and stays ours."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@contextlib.contextmanager
def closed_proxy():
    """The variables that send whatever a program would fetch from the internet to such a port."""
    with closed_url() as closed:
        yield {"HTTP_PROXY": closed, "HTTPS_PROXY": closed, "NO_PROXY": "127.0.0.1"}
