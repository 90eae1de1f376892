"""Run a node double, or several in one network, until SIGTERM or Ctrl-C. Prints each URL once it listens."""

import argparse
import contextlib
import signal
from pathlib import Path

from . import DkgNode, Network

ENDING = {signal.SIGTERM, signal.SIGINT}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--dkg-home", type=Path, required=True, action="append")
parser.add_argument("--agent-dir", type=Path, required=True, action="append")
options = parser.parse_args()

signal.pthread_sigmask(signal.SIG_BLOCK, ENDING)
network = Network()
with contextlib.ExitStack() as running:
    for number, folders in enumerate(zip(options.dkg_home, options.agent_dir, strict=True), 1):
        name = f"node-{number}" if len(options.dkg_home) > 1 else None
        print(running.enter_context(DkgNode(*folders, network=network, name=name)).url, flush=True)
    signal.sigwait(ENDING)
