"""Real Claude Code and real Codex, which `make test` installs, in a scratch home and against a scripted model.

done = Claude(home, model).run("Hello")   # one turn with no terminal; a CompletedProcess
"""

import contextlib
import json
import platform
import socket
import subprocess
import sys
from types import MappingProxyType

from tests.support.agents import PATIENCE
from tests.support.homes import ROOT

PACKAGES = ROOT / ".build" / "coding-agents" / "node_modules"

_PLATFORM = f"{sys.platform}-{'x64' if platform.machine() == 'x86_64' else 'arm64'}"


class _Program:
    variables = MappingProxyType({})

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


class Claude(_Program):
    name = "claude"
    not_kept = "--no-session-persistence"
    allowing_our_tools = ("--allowedTools=mcp__dkg-fleet",)

    @property
    def command(self):
        return [PACKAGES / f"@anthropic-ai/claude-code-{_PLATFORM}/claude", "--print"]

    @property
    def variables(self):
        switches = ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER"]
        model = {"ANTHROPIC_BASE_URL": self.model.url.removesuffix("/v1"), "ANTHROPIC_API_KEY": "made-up-model-key"}
        return {**model, **dict.fromkeys(switches, "1")}


class Codex(_Program):
    name = "codex"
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
