"""What an action changes about its connection: the account that it runs as, and how soon a lost host is noticed."""

from __future__ import annotations

from ansible.errors import AnsibleActionFail
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.playbook.play_context import PlayContext
from ansible.playbook.task import Task
from ansible.plugins.connection import ConnectionBase
from ansible.plugins.loader import become_loader

from ._variables import Variables

# ssh takes the first value that it is given, so the operator's own ssh_args and ssh_common_args win.
_KEEPALIVE = "-o ServerAliveInterval=10 -o ServerAliveCountMax=2"


def become(connection: ConnectionBase, variables: Variables, task: Task, play_context: PlayContext) -> None:
    """The method, its flags and its password are the operator's, from wherever Ansible would take them.

    Ansible's own means cannot do this for some hosts of a task and leave the others as they were: the keywords lose to
    an inventory's ansible_become and ansible_become_user, and a task's variables cannot be left unset by a condition.
    """
    if not boolean(variables.get("ansible_become")):
        connection.set_become_plugin(None)
        return
    method = variables.get("ansible_become_method") or task.become_method
    plugin = become_loader.get(method)
    if plugin is None:
        raise AnsibleActionFail(f"There is no become method {method}. `ansible-doc -t become -l` lists them.")
    if plugin.require_tty and not getattr(connection, "has_tty", False):
        raise AnsibleActionFail(f"The become method {method} needs a terminal, which this connection does not give.")
    names = [one["name"] for option in plugin.option_definitions.values() for one in option.get("vars", ())]
    plugin.set_options(
        task_keys={
            "become_exe": task.become_exe,
            "become_flags": task.become_flags,
            "become_pass": play_context.become_pass,
        },
        var_options={name: variables.get(name) for name in names if name in variables.raw},
        direct={"become_user": variables.get("ansible_become_user")},
    )
    connection.set_become_plugin(plugin)


def keep_alive(connection: ConnectionBase) -> None:
    """Left alone, ssh waits for a laptop that has gone until TCP gives up."""
    if connection.transport == "ssh":
        own = connection.get_option("ssh_extra_args") or ""
        if _KEEPALIVE not in own:
            connection.set_option("ssh_extra_args", f"{own} {_KEEPALIVE}")
