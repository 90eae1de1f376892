"""macOS, by its manual: fsync(2), fcntl(2), copyfile(3), lsof(8) and ps(1)."""

from __future__ import annotations

import errno
import fcntl
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .errors import DkgError
from .system_interface import LONGEST_COMMAND, Address, Running, System

LIBRARY = "/usr/lib/libSystem.B.dylib"
PROGRAMS = "/usr/sbin:/usr/bin:/bin"

_F_FULLFSYNC = 51
_COPYFILE_ACL, _COPYFILE_XATTR = 1 << 0, 1 << 2
_UNSUPPORTED = (errno.ENOTSUP, errno.EINVAL, errno.ENOTTY)
_PROGRAM_SECONDS = 3
_VARIABLE = r" (\w+)=(.*?)(?= \w+=|$)"
_START_SLACK_SECONDS = 2  # ps gives whole seconds


class MacOS(System):
    def sync(self, descriptor: int) -> None:
        """fsync only hands the data to the drive, which may keep it in its cache and write it out of order."""
        try:
            fcntl.fcntl(descriptor, _F_FULLFSYNC)
        except OSError as error:
            if error.errno not in _UNSUPPORTED:
                raise
            os.fsync(descriptor)  # all that a network file system can do

    def copy_metadata(self, source: Path, destination: str) -> None:
        """Python has no call for a Mac's ACLs or extended attributes."""
        import ctypes  # slow to import, and needed only when a developer's file is edited

        copyfile = ctypes.CDLL(LIBRARY, use_errno=True).copyfile
        if copyfile(os.fsencode(source), os.fsencode(destination), None, _COPYFILE_ACL | _COPYFILE_XATTR) < 0:
            number = ctypes.get_errno()
            if number != errno.ENOTSUP:  # a file system without them has none to lose
                raise OSError(number, os.strerror(number), str(source))
        import shutil  # which no prompt should wait for

        shutil.copystat(source, destination)

    def is_our_port(self, host: str, port: int) -> bool | None:
        """An ordinary user is shown their own sockets alone, so one of those has to cover the address.

        The kernel then lets no other account bind it. A name such as localhost stands for an address in each family.
        """
        listed = _output("lsof", "-nPw", "-a", "-u", str(os.geteuid()), f"-iTCP:{port}", "-sTCP:LISTEN", "-Ftn")
        if listed is None:
            return None
        ours = set(re.findall(r"^t(IPv[46])\nn\[?(.*?)\]?:\d+$", listed, re.M))
        if not ours:
            return False
        addresses = ("127.0.0.1", "::1") if host == "localhost" else (host,)
        needed = (("IPv6" if ":" in address else "IPv4", address) for address in addresses)
        return all(ours & {(family, address), (family, "*")} for family, address in needed) or None

    def socket_owner(self, local: Address, remote: Address) -> int | None:
        return None  # getpeereid(3) serves Unix sockets alone

    def rival_hosts(self, host: str) -> list[str]:
        """With SO_REUSEADDR, which servers set, an address can be bound although a wildcard has the port."""
        return [host, "0.0.0.0", "::"]

    def own_processes(self, command: re.Pattern[str]) -> Iterator[Running]:
        """ps puts each one's environment after its arguments."""
        listing = _output("ps", "xeww", "-o", "pid=", "-o", "command=")
        if listing is None:
            raise DkgError("ps did not list the account's processes. Run again once it does.")
        for pid, line in re.findall(r"^ *(\d+) (.*)", listing, re.MULTILINE):
            if found := command.match(line[:LONGEST_COMMAND]):
                yield Running(int(pid), found, dict(re.findall(_VARIABLE, line[found.end() :])))

    def is_recycled(self, pid: int, start: int) -> bool:
        with suppress(ValueError):
            import calendar  # which no prompt should wait for

            started = calendar.timegm(time.strptime(_about(pid, "lstart"), "%a %b %d %H:%M:%S %Y"))
            return abs(started - start / 100) > _START_SLACK_SECONDS
        return False


def _about(pid: int, keyword: str) -> str:
    return (_output("ps", "-o", f"{keyword}=", "-p", str(pid)) or "").strip()


def _output(*command: str) -> str | None:
    """None if the program failed. Both exit with 1, and say nothing, when they merely find nothing."""
    import subprocess  # which no prompt should wait for

    with suppress(OSError, subprocess.TimeoutExpired):
        done = subprocess.run(  # pylint: disable=ansible-bad-function
            command,
            env={"PATH": PROGRAMS, "LC_ALL": "C", "TZ": "UTC"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PROGRAM_SECONDS,
            errors="replace",
            check=False,
        )
        if done.returncode == 0 or (done.returncode == 1 and not done.stderr):
            return done.stdout
    return None
