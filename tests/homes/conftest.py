from tests.hermes.conftest import closed_url, profile

__all__ = ["closed_url", "profile"]
