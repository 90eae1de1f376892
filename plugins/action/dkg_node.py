"""Check the faucet's address, and give the role's steps: restore, converge, back up."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..module_utils._shared.address import is_node_url
from ..module_utils._shared.errors import DkgError
from ..module_utils._shared.node_names import DEFAULT_PORT
from ..plugin_utils._known_variables import ROLE_OPTIONS
from ..plugin_utils._role import Role
from ..plugin_utils._role_action import AccountCalls, Call, RoleAction

_BACKUP_VARIABLES = ("backup_recipients", "backup_dir", "restore_key", "restore_passphrase", "restore_from")


class ActionModule(RoleAction):
    MODULE = "dkg_node"

    @staticmethod
    def prepare(module: str, arguments: dict[str, Any]) -> dict[str, Any]:
        # Refused here, so that a password in it never reaches the target's log.
        if "faucet_url" in arguments and not is_node_url(arguments["faucet_url"]):
            raise DkgError("faucet_url is not a usable address. Give an HTTP(S) one with no credentials or query.")
        return arguments

    def plan_calls(self) -> list[AccountCalls]:
        users = self.variables.accounts(self.MODULE)
        roles = [Role(self.MODULE, ROLE_OPTIONS[self.MODULE], self.variables_of(user), user) for user in users]
        return [AccountCalls(role.user, role.variables, list(self._calls(role))) for role in roles]

    def _calls(self, role: Role) -> Iterator[Call]:
        folder = str(Path(role["backup_dir"], role.variables.get("inventory_hostname"), role.user or ""))
        if role["restore_key"]:
            key = {"private_key": role["restore_key"], "passphrase": role["restore_passphrase"]}
            yield _identity(role, "restored", src=role["restore_from"] or folder, **key)
        options = {
            key: one for key, one in role.values.items() if key not in ("users", "user_ports", *_BACKUP_VARIABLES)
        }
        yield Call("dkg_node", {**options, **_ports(role)})
        if role["backup_recipients"]:
            yield _identity(role, "saved", dest=folder, recipients=role["backup_recipients"])


def _identity(role: Role, state: str, **arguments: object) -> Call:
    return Call("dkg_node_backup", {"state": state, "dkg_home": role["dkg_home"], **arguments})


def _ports(role: Role) -> dict[str, Any]:
    ports = {user: role["user_ports"].get(user, role["port"]) for user in role["users"]}
    port = ports.get(role.user, role["port"])
    sharing = [user for user, other in ports.items() if str(other or DEFAULT_PORT) == str(port or DEFAULT_PORT)]
    return {"port": port, "_port_shared_with": [user for user in sharing if user != role.user]}
