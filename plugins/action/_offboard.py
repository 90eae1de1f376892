"""Record the accounts in which offboard found something, and fail a host on which it never has."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from ansible.utils.display import Display

from ..module_utils._shared.errors import DkgError
from ..plugin_utils._fleet_action import FleetAction
from ..plugin_utils._offboarding import Record


class ActionModule(FleetAction):
    ARGUMENT_SPEC: ClassVar[dict[str, Any]] = {
        "dir": {"type": "path", "required": True},
        "account": {"type": "str"},
        "found": {"type": "bool", "default": False},
    }

    def work(self, options: dict[str, Any], task_vars: Mapping[str, Any]) -> dict[str, Any]:
        record = Record(Path(options["dir"]), task_vars["inventory_hostname"])
        accounts = dict(task_vars["__dkg_offboard"]["accounts"])
        account = options["account"]
        if account is None:
            return {"msg": _verdict(accounts, record)}
        if options["found"] and not self._task.check_mode:
            try:
                record.add(account)
            except DkgError as error:  # a leaver must not stay connected for want of a record
                Display().warning(f"{error} Without it, a second run finds nothing to remove and fails.")
        return {"accounts": {**accounts, account: options["found"] or accounts.get(account, False)}}


def _verdict(accounts: Mapping[str, bool], record: Record) -> str:
    if found := [account for account, is_found in accounts.items() if is_found]:
        return f"Found something to remove for {', '.join(found)}."
    if earlier := [f"{account} on {date}" for account, date in record.dates.items() if account in accounts]:
        return f"Nothing is left to remove. Offboarded before: {', '.join(earlier)}."
    raise DkgError(
        f"Found nothing to remove for {', '.join(accounts)}, and {record.path} records no earlier offboarding. "
        "If the leaver has another account, list it in dkg_users."
    )
