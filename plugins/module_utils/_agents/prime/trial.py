"""Has Prime Agent load our entry, and end before it has a session, a daemon or a model."""

from __future__ import annotations

import json
import os
from pathlib import Path

from ..._engine.programs import command_folders
from ..._health.trial import Trial
from .agent import OWN_FOLDERS, Agent
from .layout import AGENT_DIR_VARIABLE, Layout

# The loader notes a release that fails. This catches a loader that does.
_EXTENSION = """
import { writeFileSync } from "node:fs";

export default async function (host) {
  writeFileSync(VERDICT, "begun");
  try {
    await (await import(LOADER)).default(host);
    writeFileSync(VERDICT, "loaded");
  } catch (error) {
    writeFileSync(VERDICT, String(error));
  }
  process.exit(0);
}
"""
# Listing models loads extensions in the process itself. Prime Agent knows it by the verb, and pi by the option.
_ARGUMENTS = ("model", "list", "--list-models", "--no-session", "--no-extensions", "--extension", "./trial.ts")


def trial_of(agent: Agent, layout: Layout) -> Trial:
    def prepare(scratch: Path) -> dict[str, str]:
        places = {"VERDICT": scratch / "verdict", "LOADER": layout.loader}
        constants = "".join(f"const {name} = {json.dumps(str(path))};\n" for name, path in places.items())
        (scratch / "trial.ts").write_text(constants + _EXTENSION)
        folders = (agent.path.parent, *command_folders(layout.account.home, OWN_FOLDERS))  # one has its Node.js
        return {
            "PATH": os.pathsep.join(map(str, folders)),
            **dict.fromkeys((AGENT_DIR_VARIABLE, "PI_CODING_AGENT_DIR"), str(scratch / "agent")),
            **dict.fromkeys(("PI_OFFLINE", "DO_NOT_TRACK"), "1"),
        }

    return Trial("loader", [agent.path, *_ARGUMENTS], prepare)
