"""`dkg-fleet`, the developer's own command."""
