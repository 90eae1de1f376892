"""The start of every subject and predicate that is ours."""

from __future__ import annotations

NAMESPACE = "urn:dkg-fleet:v1:"
