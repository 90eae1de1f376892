"""What ~/.local/bin/dkg-fleet runs. Python caches no bytecode of a script, so this one is short."""

from __future__ import annotations

import sys

from dkg_command.cli import main

sys.exit(main())
