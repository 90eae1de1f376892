"""Public-key encryption by `openssl cms`, with options that macOS' LibreSSL has too. Clear text goes only by pipe."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from .._runtime.errors import DkgError

_SECONDS = 300  # making an RSA key takes a random time


def encrypt(content: bytes, certificates: Sequence[str]) -> str:
    """RSA-OAEP and AES-256, as PEM. The private key of any one of the certificates opens it."""
    with tempfile.TemporaryDirectory() as folder:
        recipients = []
        for number, certificate in enumerate(certificates):
            path = Path(folder, f"{number}.pem")
            path.write_text(f"{certificate}\n", encoding="utf-8")
            recipients += ["-recip", str(path), "-keyopt", "rsa_padding_mode:oaep"]
        advice = "Each recipient must be the PEM certificate of an RSA key, and openssl must have the cms command."
        return _openssl(
            ["cms", "-encrypt", "-binary", "-aes256", "-outform", "PEM", *recipients], advice, content
        ).decode()


def decrypt(message: str, private_key: Path, advice: str, passphrase: str = "") -> bytes:
    arguments = [
        "cms",
        "-decrypt",
        "-binary",
        "-inform",
        "PEM",
        "-inkey",
        str(private_key),
        "-passin",
        "env:PASSPHRASE",
    ]
    return _openssl(arguments, advice, message.encode(), {"PASSPHRASE": passphrase})


def new_key(private_key: Path) -> str:
    """Write a key, and return its certificate."""
    arguments = ["req", "-x509", "-newkey", "rsa:3072", "-nodes", "-subj", "/CN=dkg.fleet", "-keyout", str(private_key)]
    return _openssl(arguments, "Mend openssl on this host, and run again.").decode()


def _openssl(
    arguments: Sequence[str], advice: str, content: bytes = b"", variables: Mapping[str, str] | None = None
) -> bytes:
    try:
        # The controller runs this too, and has no AnsibleModule.
        done = subprocess.run(  # pylint: disable=ansible-bad-function
            ["openssl", *arguments],
            input=content,
            capture_output=True,
            env={**os.environ, **(variables or {})},
            timeout=_SECONDS,
            check=False,
        )
    except FileNotFoundError:
        raise DkgError("The openssl command was not found. Install it, and run again.") from None
    except subprocess.TimeoutExpired:
        raise DkgError(f"`openssl {arguments[0]}` did not end within {_SECONDS} seconds. Run again.") from None
    if done.returncode or not done.stdout:  # LibreSSL answers a command that it lacks with 0
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise DkgError(f"`openssl {arguments[0]}` failed: {cause!r}. {advice}")
    return done.stdout
