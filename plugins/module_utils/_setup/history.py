"""Having the runtime import past sessions, for the agents whose import_history asks for that."""

from __future__ import annotations

from collections.abc import Sequence

from .._shared.config import understood
from .._shared.errors import DkgError
from .._shared.text import Json
from .engine import Plan, Step
from .installed import Installed, Layout
from .runtime import Runtime


def described(installed: Installed, given: Json | None) -> Json:
    """An agent, for the runtime. `given` is the role's config, which in check mode is not on the host yet."""
    node = installed.node() if installed.exists and given is None else installed.wanted_node(given or {})
    return {
        "connection": installed.layout.connection.stored(installed.layout.account.home),
        "keys": understood({**installed.config_in_force, **(given or {})}),
        "node": node.as_json(),
    }


def import_history(runtime: Runtime, agents: Sequence[tuple[Layout, Json]], *, check_mode: bool) -> list[Plan]:
    """What was done for each, given as its layout and config. A failure leaves the setup as it is."""
    try:
        sessions = [described(Installed.observe(layout), config) for layout, config in agents]
        outcomes = runtime.call("import_histories", {"agents": sessions, "check_mode": check_mode})
    except DkgError as error:
        return [Plan(notes=[f"Not all past sessions were imported. {error}"]) for _agent in agents]
    return [
        Plan(
            [Step(f"import {one['result']['imported']} past turn(s)", [])] * one["result"]["changed"],
            notes=one["warnings"],
        )
        for one in outcomes
    ]
