"""JSON and file names can hold half of a surrogate pair. UTF-8, and so Ansible and the node, cannot."""

from __future__ import annotations


def well_formed(text: str) -> str:
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
