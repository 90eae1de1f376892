"""What travels with a module call."""

from pathlib import Path

from plugins.module_utils._engine.packing import unpack
from plugins.module_utils._install.release import placed
from plugins.plugin_utils import _payload
from tests.support.homes import write


def test_every_file_but_litter_arrives_byte_for_byte(tmp_path, monkeypatch):
    files = {"a.json": b"{}\r\n", "LICENSE": b"x", ".npmrc": b"", "deep/logo.png": bytes(range(256))}
    litter = ["__pycache__/a.cpython-311.pyc", ".mypy_cache/3.9/a.json", ".DS_Store", "a.py~", "deep/.a.py.swp"]
    for name, content in {**files, **dict.fromkeys(litter, b"x")}.items():
        write(tmp_path / "extension/some" / name, content)
    monkeypatch.setattr(_payload, "COLLECTION_ROOT", tmp_path)
    arrived = placed(unpack(_payload.packed_payload("some"))["some"], Path())
    assert arrived == {Path(name): content for name, content in files.items()}
