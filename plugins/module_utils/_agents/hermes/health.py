"""The health checks that only Hermes has: its version, its gateway, Mode B, and what its .env tries to override."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from ..._setup.checks import Check, Finding, Skipped, no_agent
from ..._setup.flags import Install
from ..._setup.health import try_python
from ..._setup.installed import Installed
from ..._setup.installs import installed_in
from ..._setup.probes import IMPORT_LOCK
from ..._shared import http
from ..._shared.errors import DkgError, Fault
from . import env, interpreter, ports
from .gateway import restart_advice
from .gateway_checks import Answer, GatewayChecks
from .interpreter import Installation
from .layout import DEFAULT_PROFILE, TOOLS_ONLY, HermesLayout
from .profile import Profile, may_carry_our_edits
from .settings import PROVIDER

if TYPE_CHECKING:
    from ..._setup.health import Examination
    from ..._setup.trial import Trial

_NO_AGENT = no_agent(
    "Hermes",
    "https://github.com/NousResearch/hermes-agent says how to install it, and hermes_python can name its interpreter",
)
_OLDEST, _FIRST_UNKNOWN = (0, 18, 2), (0, 22)
_LOAD_PLUGIN = """
import runpy
loader, is_provider, *sources = sys.argv[1:]
sys.path[:0] = sources
in_hermes = True
from plugins.memory import load_memory_provider
def load():
    release = runpy.run_path(loader)
    provider = load_memory_provider("dkg")
    for part in ("plugin", "command", "mode_b.server"):
        release["load"](f"hermes.{part}")
    load_all(sys.modules["dkg_fleet"].__path__[0])
    if is_provider and provider is None:
        raise ImportError("Hermes got no memory provider from the plugin.")
attempt(load)
"""


def findings(exam: Examination, profile: Profile) -> Iterator[Finding]:
    layout, hermes = profile.layout, profile.hermes or interpreter.find(profile.layout, exam.options["hermes_python"])
    _describe(exam, layout)
    yield _version_check(profile)
    try:
        env.parse(profile.env)
    except DkgError:  # the check on that file says so
        return
    gateway = GatewayChecks(profile, exam.deadline)
    if hermes:
        exam.python = exam.context.cache.get(
            hermes.python, partial(try_python, [hermes.python, "-ES"], exam.deadline.left)
        )
        exam.agent_version, exam.trials = hermes.version, lambda: [_trial_of(hermes, profile)]
    yield from gateway.findings()
    yield from _mode_b_checks(profile, gateway)
    yield (restart := _restart_check(profile))
    yield _override_check(profile, gateway.variables)
    pinned = profile.overlay.get(*PROVIDER)
    provider = profile.settings.get(*PROVIDER) if pinned is None else pinned
    exam.result.update(provider=str(provider) if provider else None, restart_needed=not restart.ok)
    exam.is_running, exam.variables = gateway.is_running, gateway.variables


def findings_when_unconnected(exam: Examination, layout: HermesLayout) -> list[Finding]:
    _describe(exam, layout)
    with suppress(DkgError):  # a hermes_python that is not there must not stop a removal
        if interpreter.find(layout, exam.options["hermes_python"]):
            return []
    return [_NO_AGENT]


def _describe(exam: Examination, layout: HermesLayout) -> None:
    """A clone of a profile counts as installed: it carries our edits, though none of our files."""
    roots = (layout.root, layout.account.home / ".hermes")
    usual = [folder for root in roots for folder in (root, *sorted(root.glob("profiles/*")))]
    found = installed_in(layout, usual)
    others = (HermesLayout(layout.account, folder) for folder in dict.fromkeys(usual) if str(folder) not in found)
    clones = [one for one in others if may_carry_our_edits(one) and Profile.observe(Installed.observe(one)).stray_edits]
    exam.result = {
        "profile": layout.profile or DEFAULT_PROFILE,
        "provider": None,
        "restart_needed": False,
        "installed_in": [*found, *(str(one.agent_dir) for one in clones)],
    }


def _trial_of(hermes: Installation, profile: Profile) -> Trial:
    """Hermes loads our plugin, in its own Python and by its own loader, with no session."""
    with IMPORT_LOCK:  # only a rollout's gate needs it
        from ..._setup.trial import PYTHON_PRELUDE, Trial

    layout, is_provider = profile.layout, (profile.installed.config or {}).get("memory_mode") != TOOLS_ONLY
    arguments = [layout.plugin / "loader.py", "yes" * is_provider, *filter(None, [hermes.code])]
    command = [str(hermes.python), "-Bc", PYTHON_PRELUDE + _LOAD_PLUGIN, *map(str, arguments)]
    return Trial(command, lambda _scratch: {"HERMES_HOME": str(layout.agent_dir)})


def _version_check(profile: Profile) -> Check | Skipped:
    hermes = profile.hermes
    if hermes is None:
        return _NO_AGENT
    if not (version := hermes.version):
        return Skipped("agent_version", f"the Hermes on {hermes.python} does not state its version")
    faults = []
    if hermes.is_at_least(_FIRST_UNKNOWN):
        fix = "See that `hermes dkg status` works, and look for a newer dkg.fleet."
        faults.append(Fault(f"Hermes {version} is newer than any that this release knows.", fix))
    elif not hermes.is_at_least(_OLDEST):
        faults.append(Fault(f"Hermes {version} is older than any that was tried, and may not load us.", "Update it."))
    return Check.of("agent", faults, f"Hermes {version} runs on {hermes.python}.", means=None)


def _mode_b_checks(profile: Profile, gateway: GatewayChecks) -> Iterator[Check]:
    port = ports.as_port(profile.installed.state.part("modeB").get("port"))
    if port and not gateway.is_up:
        yield Check.of("mode_b", [], "The Mode B server starts with the gateway.")
    elif port:
        url = f"http://127.0.0.1:{port}"
        faults = _mode_b_faults(profile.layout, url, gateway.get(f"{url}/health").result())
        yield Check.of("mode_b", faults, f"The Mode B server at {url} is ready.")


def _mode_b_faults(layout: HermesLayout, url: str, answer: Answer) -> Iterator[Fault]:
    if not isinstance(answer, http.Reply):
        yield Fault(f"The Mode B server at {url} does not answer ({answer}).", restart_advice(layout))
    elif answer.status == 503:
        cause = str(answer.body.get("error")).removeprefix("hermes_agent_error:")
        if cause != "too_many_tasks":  # which is no fault of the machine's
            yield Fault(f"The Mode B server at {url} cannot run a task: {cause:.80}.", "See the gateway's log.")
    elif (answer.body.get("server"), answer.body.get("profile")) != ("dkg.fleet", layout.profile or "default"):
        detail = f"Another program, profile or account has the Mode B port, {url}."
        yield Fault(detail, "Stop it or choose another mode_b.port, and restart the gateway.")


def _restart_check(profile: Profile) -> Check:
    """Advice, so that an upgrade passes a rollout's gate. A gateway that cannot work fails its own checks."""
    is_old = profile.gateway and profile.gateway.predates(profile.installed.state.text("restartAfter"))
    fix = restart_advice(profile.gateway_layout)
    fault = Fault("The gateway started before the last change to the plugin or .env.", fix)
    return Check.of("restart", [fault] if is_old else [], "No gateway needs a restart.", means=None)


def _override_check(profile: Profile, variables: dict[str, str]) -> Check:
    faults = [
        Fault(f"{name} in {profile.env.path} cannot open {key}.", f"Delete that line, or set hermes_adapter_{key}.")
        for name, key in Install(profile.installed, variables=variables).ignored_variables.items()
    ]
    return Check.of("overrides", faults, "Nothing in .env tries to open a guard.", means=None)
