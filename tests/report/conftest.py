from contextlib import ExitStack

import pytest

from tests.hermes.support import Profile
from tests.support.homes import write
from tests.support.modules import run_module
from tests.support.sshd import reserve_port


class Agent:
    def __init__(self, name, home, always):
        self.name, self.home, self.always = name, home, always
        self.paths = home if name == "prime" else Profile.of(home)
        self.receipt = self.paths.state_dir / "installed.json"

    def install(self, profile=None, **config):
        arguments = {"config": {**self.always, **config}, "profile": profile}
        return run_module(f"{self.name}_adapter", self.home, **arguments).succeeded()

    def health(self, state="present", **config):
        """`config` is the inventory's."""
        aim = {"state": state, "config": {**self.always, **config}, "finds_installs": True}
        return run_module(f"{self.name}_health", self.home, _expected=aim).succeeded()


@pytest.fixture(params=["prime", "hermes"])
def agent(request, home):
    write(Profile.of(home).settings, "model: scripted\n")
    with ExitStack() as stack:
        gateway = {"gateway_url": f"http://127.0.0.1:{reserve_port(stack)}"}
        yield Agent(request.param, home, gateway if request.param == "hermes" else {})
