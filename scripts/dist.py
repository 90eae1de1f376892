"""Build the tarball for Galaxy, in the folder that is given, from the files that git tracks.

Galaxy requires the repository's address. It comes from $REPOSITORY, or else from the git remote `origin`.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

_SCP_STYLE = re.compile(r"^([^/:]+):(?!//)/?")  # git@host:path


def web_address(remote: str) -> str | None:
    """The page of a git remote. A user name or a token in it is dropped, since the address is published."""
    url = urlsplit(_SCP_STYLE.sub(r"ssh://\1/", remote))
    path = url.path.rstrip("/").removesuffix(".git")
    if not (url.hostname and path):
        return None
    if url.scheme in ("http", "https"):
        return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{path}"
    return f"https://{url.hostname}{path}" if url.scheme in ("ssh", "git") else None


def origin() -> str:
    return subprocess.run(["git", "config", "remote.origin.url"], stdout=subprocess.PIPE, text=True).stdout.strip()


def copy_tracked_files(destination: Path) -> None:
    for name in subprocess.check_output(["git", "ls-files", "-z"], text=True).split("\0"):
        if Path(name).is_file():
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(name, destination / name)


def main(output: str) -> int | str:
    address = web_address(os.environ.get("REPOSITORY") or origin())
    if not address:
        return "Galaxy needs the collection's public address. Run `make dist REPOSITORY=https://HOST/PATH`."
    with tempfile.TemporaryDirectory() as source:
        copy_tracked_files(Path(source))
        with Path(source, "galaxy.yml").open("a") as metadata:
            metadata.write(f"repository: {json.dumps(address)}\n")
        return subprocess.call(["ansible-galaxy", "collection", "build", "--force", "--output-path", output, source])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
