"""The service's loop in a thread of the test, where its time limits can be made short."""

import contextlib
import threading

from dkg_fleet.service.loop import serve
from dkg_fleet.service.relay import Limits
from dkg_fleet.settings import Connection
from dkg_fleet.shared import clock
from dkg_fleet.shared.paths import AccountPaths
from dkg_fleet.shared.service_files import ServiceFiles

from tests.support.homes import TOKEN, write


def order_service(home, **config):
    """The least that setup leaves for the service, without the time that setup takes."""
    files, connection = ServiceFiles(home.state_dir), Connection("prime_adapter", home.config, home.state_file)
    write(home.config, {"managedBy": "dkg.fleet", "bridge_token": TOKEN, "dkg_home": str(home.dkg_home), **config})
    write(AccountPaths(home.path).connections / "prime.json", connection.stored(home.path))
    write(files.marker, {"formatVersion": 1, "since": clock.iso_stamp(clock.now())})
    files.sessions.mkdir(exist_ok=True)


@contextlib.contextmanager
def service(home, **limits):
    if not ServiceFiles(home.state_dir).marker.exists():
        order_service(home)
    if not AccountPaths(home.path).current.exists():
        write(AccountPaths(home.path).current, "0123456789abcdef")
    stop = threading.Event()
    arguments = AccountPaths(home.path), home.release, stop, Limits(**{"tick": 0.02, **limits})
    loop = threading.Thread(target=serve, args=arguments)
    loop.start()
    try:
        yield
    finally:
        stop.set()
        loop.join()
