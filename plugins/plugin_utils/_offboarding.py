"""Whose accounts offboard acts on, what it finds there, and the controller's record of that."""

from __future__ import annotations

from pathlib import Path
from urllib.parse import quote

from ..module_utils._agents.table import AGENTS
from ..module_utils._shared import clock, disk
from ..module_utils._shared.errors import DkgError
from ..module_utils._shared.ownership import FORMAT_VERSION
from ..module_utils._shared.text import Json, as_object
from ._installs import location_of
from ._variables import Variables

_ROLES = ("dkg_node", *(f"{agent}_adapter" for agent in AGENTS))


def leavers(variables: Variables) -> list[str]:
    """dkg_offboard_users, or else every account that the inventory lists, whatever dkg_agents says."""
    listed = (user for name in ("dkg", *_ROLES) for user in variables.get_list(f"{name}_users"))
    return list(dict.fromkeys(variables.get_list("dkg_offboard_users") or listed))


def all_agents(variables: Variables) -> list[Json]:
    return [location_of(variables, agent) for agent in AGENTS]


def unlisted_agents(variables: Variables) -> list[Json]:
    """Those that the inventory sets up for the account that the task runs as, while its lists name only others."""
    if variables.get_list("dkg_offboard_users") or not leavers(variables):
        return []
    return [location_of(variables, agent) for agent in variables.agents() if not variables.users(f"{agent}_adapter")]


def found_installs(variables: Variables, results: list[Json]) -> list[Json]:
    """From the health of every agent: each folder that has its adapter, as an item of `agents`."""
    found: list[Json] = []
    for result in results:
        name, option = result["agent"], AGENTS[result["agent"]].folder_option
        found += [{"name": name, option: folder} for folder in result["installed_in"]]
        # Our folder has been deleted, but the agent's own settings still carry our entries.
        has_files = any(check["name"] == "installed" and check["ok"] for check in result["checks"])
        if result["status"] == "drifted" and not has_files:
            found.append({"name": name, option: location_of(variables, name)[option]})
    return found


def remains(_variables: Variables, results: list[Json]) -> list[str]:
    """From the health of each folder after its removal: a message for each that is still connected."""
    messages = []
    for result in results:
        if result["status"] != "absent" or result["installed_in"]:
            faults = [check["detail"] for check in result["checks"] if not check["ok"] and check["name"] != "installed"]
            folders = [f"The adapter is still in {folder}." for folder in result["installed_in"]]
            messages.append(" ".join([f"{result['user']} is still connected.", *folders, *faults]))
    return list(dict.fromkeys(messages))


class Record:
    """When offboard last found something to remove in each account of a host.

    Removal leaves no trace on the host, so only this tells a second run from one that looks in the wrong account.
    """

    def __init__(self, report_dir: Path, host: str) -> None:
        self.path = report_dir / "offboarded" / f"{quote(host, safe='')}.json"

    @property
    def dates(self) -> Json:
        return as_object(disk.read_object(self.path).get("accounts"))

    def add(self, account: str) -> None:
        stored = {"formatVersion": FORMAT_VERSION, "accounts": {**self.dates, account: clock.iso_stamp(clock.now())}}
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            disk.write(self.path, disk.dump_json(stored))
        except OSError as error:
            raise DkgError(f"Cannot write {self.path}: {error.strerror}. Set dkg_report_dir.") from None
