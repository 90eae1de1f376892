"""The occasions on which a model is given something."""

import time

ERROR = "sqlalchemy.exc.OperationalError: connection to 127.0.0.1:{} refused by the ledger database"
ROUTINE = "I read the module and its callers, and the existing tests still pass. " * 60


def given(answer):
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def start(host, source="startup"):
    return given(host.event("SessionStart", source=source))


def fail(host, output, code=1, command="pytest"):
    fields = {"tool_input": {"command": command}, "tool_use_id": (call := str(time.time_ns()))}
    if host.agent.name == "claude" and not code:
        return given(host.event("PostToolUse", tool_response={"stdout": output, "stderr": ""}, **fields))
    if host.agent.name == "claude":
        return given(host.event("PostToolUseFailure", error=f"Exit code {code}\n{output}", **fields))
    host.rows.item("CommandExecution", id=call, exit_code=code, aggregated_output=output)
    return given(host.event("PostToolUse", tool_response=output, **fields))


def mend(host):
    host.prompt("Run the tests")
    host.rows.run("pytest", 1, ERROR.format(5432)).run("docker compose up -d db").run("pytest")
    host.stop("The database was not running.")
