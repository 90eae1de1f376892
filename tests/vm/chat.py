"""Runs in the guest: opens a session on the daemon's double, and prints what its bridge answers."""

import json
import sys
import time
import urllib.request
from pathlib import Path

from tests.doubles.model import Answer, Model
from tests.doubles.prime_daemon import PrimeDaemon

agent_dir = Path.home() / ".prime" / "agent"
with Model() as model, PrimeDaemon(agent_dir, model, "0.10") as daemon:
    model.script(Answer("Hello from the guest"))
    descriptor = agent_dir / ".dkg-adapter-prime-agent" / "sessions" / f"{daemon.open_session().id}.json"
    deadline = time.monotonic() + 300
    while not descriptor.exists() and time.monotonic() < deadline:
        time.sleep(0.5)
    published = json.loads(descriptor.read_text())
    body, headers = b'{"text": "Hello", "correlationId": "c1"}', {"x-dkg-bridge-token": sys.stdin.read()}
    with urllib.request.urlopen(urllib.request.Request(f"{published['bridgeUrl']}/send", body, headers)) as answer:
        print(json.dumps({**published, "text": json.load(answer)["text"]}))
