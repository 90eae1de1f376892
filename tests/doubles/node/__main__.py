"""Run a node double until SIGTERM or Ctrl-C. Prints its URL once it listens."""

import argparse
import signal
from pathlib import Path

from .node import DkgNode

ENDING = {signal.SIGTERM, signal.SIGINT}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--dkg-home", type=Path, required=True)
parser.add_argument("--agent-dir", type=Path, required=True)
options = parser.parse_args()

signal.pthread_sigmask(signal.SIG_BLOCK, ENDING)
with DkgNode(options.dkg_home, options.agent_dir) as node:
    print(node.url, flush=True)
    signal.sigwait(ENDING)
