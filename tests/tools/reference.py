"""Writes docs/tools.md from the table of tools."""

from dkg_fleet.tools.table import TOOLS

from tests.support.homes import ROOT

COMMAND = "make docs"
PATH = ROOT / "docs" / "tools.md"
INTRODUCTION = f"""\
<!-- Made from the tool table by: {COMMAND} -->

# Tools

Hermes offers these {len(TOOLS)} tools under the names below. In Prime Agent's kernel each is an async function of the
`dkg` skill, without the `dkg_` prefix and with its arguments in the order shown:

```python
await dkg.memory("add", "Staging runs on Postgres 16.")
await dkg.query("SELECT * WHERE {{ ?s ?p ?o }}", "team-notes", view="working-memory")
```

Prime Agent installs the skill when a kernel starts, and needs no package index for it. With
`PRIME_AGENT_KERNEL_PYTHON` set it installs no skills; put `~/.prime/agent/skills/dkg/src` on `PYTHONPATH` then.

## Guards

`dkg.json` is read for each call. A refusal sends nothing and names the role's variable, such as
`prime_adapter_allow_direct_publish`. Every guard is closed unless the operator opens it, except that
`allow_sharing` is open for the account's [team graphs](team.md).

An agent's environment, Hermes' `.env` included, can close a guard but never open one. An empty variable, or `1`,
`true`, `yes` or `on` in any case, leaves the guard as `dkg.json` has it. Any other word closes it.

| Guard | Covers | Closed in the environment by |
|---|---|---|
| `allow_direct_publish` | publishing, and registering a graph on the chain | `DKG_ALLOW_DIRECT_PUBLISH=0` |
| `allow_context_graph_admin_tools` | changing a graph's members | `DKG_ALLOW_CONTEXT_GRAPH_ADMIN_TOOLS=0` |
| `allow_sharing` | a public graph; sharing an asset or a team's fact. It may list open graphs | `DKG_ALLOW_SHARING=0` |
| `allow_messaging` | sending a message to a peer, and calling its skill | `DKG_ALLOW_MESSAGING=0` |
| `import_roots` | which files can be imported | `DKG_IMPORT_ROOTS=/a:/b`: a file must be under one of these too |

Links are resolved before a path is judged. Even under a root, a file is refused if its name or folder suggests a secret
(`.env`, `id_rsa`, `*.pem`, `*wallet*`, `.ssh/` and the like) or if it holds a private key or the node's token. The
assets that hold [memory](memory.md) cannot be written, sealed, shared or discarded with the asset tools.

What a tool stores or sends as text is [masked](privacy.md#masking); its result then has the key `masked`.

**Guards are not a sandbox.** Code that the model writes runs as the developer, and can read the node's token.

## Errors

| Error | Meaning |
|---|---|
| `GuardError` | A guard is closed. |
| `NodeUnavailableError` | The node is down or busy. A `Retry-After` of up to 5 s is waited for, twice. |
| `OutcomeUnknownError` | A write got no clear answer. A publish, share or import has 240 s and is never sent twice. |
| `DkgError` | Their base, and any other failure, including those that the node reports with status 200 or 207. |

One text in a triple can have 60,000 bytes, and one request 10 MiB.

## Reference
"""


def page():
    return INTRODUCTION + "".join(map(_section, TOOLS.values()))


def _section(tool):
    lines = ["", f"### `{tool.name}`", "", f"{tool.about}{_guard(tool)} Route: `{tool.route}`"]
    if tool.parameters:
        lines += ["", "| Argument | Type | Meaning |", "|---|---|---|", *map(_row, tool.parameters)]
    return "\n".join(lines) + "\n"


def _row(parameter):
    kind = ", ".join(f"`{choice}`" for choice in parameter.choices) or parameter.schema()["type"]
    name = f"`{parameter.name}`{' (required)' if parameter.required else ''}"
    return f"| {name} | {kind} | {parameter.about}{_guard(parameter)} |"


def _guard(guarded):
    return f" Guard: `{guarded.guard}`." if guarded.guard else ""


if __name__ == "__main__":
    PATH.write_text(page())
