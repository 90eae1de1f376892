"""What run-python.sh runs. Python caches no bytecode of a script, so this one is short."""

from __future__ import annotations

import sys
from importlib import import_module

# These skip the command line's parser: a prompt waits for a hook, and argparse's exit 2 would block one.
_ENTRIES = {
    "hook": "hooks.process",
    "_prime-session": "prime.process",
    "_module": "module_api",
    "_worker": "sync.worker",
}

sys.exit(import_module(f"dkg_fleet.{_ENTRIES.get(''.join(sys.argv[1:2]), 'cli.main')}").main())
