"""The report step at 500, 1,000 and 2,000 hosts of two agents, in real ansible-playbook, and its page in Chromium."""

from __future__ import annotations

import json
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.timing import MB
from tests.support.homes import ROOT, write
from tests.support.playbooks import Controller
from tests.support.reports import CHROMIUM, large_fleet, report

SIZES = (500, 1000, 2000)
QUERIES = ("l", "laptop-1", "user:zoe", "is:attention", "node refused")

# Gives each host the variables that the health tasks would have registered, and like them shares no text between hosts.
INVENTORY_PLUGIN = """
import json
from ansible.plugins.inventory import BaseInventoryPlugin

class InventoryModule(BaseInventoryPlugin):
    NAME = "recorded"

    def parse(self, inventory, loader, path, cache=True):
        for host, variables in map(json.loads, open(path)):
            inventory.add_host(host)
            for name, value in variables.items():
                inventory.set_variable(host, name, value)
"""
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6)
"""
SEARCH = """query => {
    const search = document.getElementById("search");
    search.value = query;
    search.dispatchEvent(new Event("input"));
    return new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
}"""


def measure(controller: Controller, task: dict[str, object]) -> tuple[float, float]:
    """CPU seconds of a play of this one task, and the peak MB of its largest process."""
    play = write(controller.path / "play.yml", [{"hosts": "all", "gather_facts": False, "tasks": [task]}])
    settings = {"ANSIBLE_INVENTORY_PLUGINS": "plugins", "ANSIBLE_INVENTORY_ENABLED": "recorded"}
    run = controller.run(sys.executable, "-c", MEASURE, "ansible-playbook", "-i", "hosts", play, **settings)
    seconds, megabytes = map(float, run.succeeded().output.splitlines()[-1].split())
    return seconds, megabytes


def measure_size(folder: Path, size: int) -> Path:
    controller, fleet = Controller(folder), large_fleet(size)
    write(folder / "plugins/recorded.py", INVENTORY_PLUGIN)
    write(folder / "hosts", "".join(json.dumps(item) + "\n" for item in fleet.items()))
    report(folder / "dkg-report", large_fleet(size, seed=2))
    idle = measure(controller, {"debug": None, "run_once": True})
    seconds, megabytes = measure(controller, {"import_tasks": str(ROOT / "playbooks/tasks/report.yml")})
    page, step = folder / "dkg-report/report.html", seconds - idle[0]
    figures = (
        f"{step:.1f} | {1000 * step / size:.1f} | {megabytes:.0f} | {idle[1]:.0f} | {page.stat().st_size / MB:.2f}"
    )
    print(f"| {size} | {figures} |", flush=True)
    return page


def search_ms(page: Page, query: str) -> int:
    """The time of the page's own thread, which other work on the machine does not add to."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.evaluate(SEARCH, query)
    metrics = {one["name"]: one["value"] for one in session.send("Performance.getMetrics")["metrics"]}
    return round(1000 * metrics["TaskDuration"])


def main() -> None:
    print("| Hosts | CPU s | ms a host | Peak MB | Without the step, MB | Page MB |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        pages = [measure_size(Path(scratch, str(size)), size) for size in SIZES]
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
            page.goto(pages[-1].as_uri())
            times = {query: search_ms(page, query) for query in QUERIES}
    print(f"From a search to its paint at {SIZES[-1]} hosts, CPU ms: {times}")


if __name__ == "__main__":
    main()
