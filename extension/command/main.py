"""What ~/.local/bin/dkg-fleet runs. Python caches no bytecode of a script, so this one is short."""

from __future__ import annotations

import sys

if sys.argv[1:2] == ["hook"]:  # a prompt waits for it, and argparse's exit 2 would block one
    from dkg_command.hook.process import main
else:
    from dkg_command.cli import main

sys.exit(main())
