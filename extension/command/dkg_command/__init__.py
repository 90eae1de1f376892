"""`dkg-fleet`, the developer's own command."""

from __future__ import annotations
