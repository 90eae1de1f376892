import os

import pytest

from tests.doubles.service_manager import ServiceManager
from tests.modules.node.machine import Machine


@pytest.fixture
def machine(home):
    with Machine(home) as ready:
        yield ready


@pytest.fixture
def manager(machine):
    with ServiceManager(machine.folder / "manager", machine.home.path, runs_programs=True) as double:
        path = os.pathsep.join([str(machine.command.parent), double.environ["PATH"]])
        machine.environment.update(double.environ, PATH=path)
        yield double
