"""`hermes dkg`, under the two names that Hermes looks for."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from .loader import load


def register_cli(parser: ArgumentParser) -> None:
    load("hermes.command").declare(parser)


def dkg_command(arguments: Namespace) -> None:
    load("hermes.command").run(arguments)
