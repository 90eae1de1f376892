"""What travels with a module call."""

import hashlib

from plugins.module_utils._setup.release import Release
from plugins.plugin_utils._payload import library_sources, sources_in
from tests.support.homes import write
from tests.support.modules import payload_of


def test_every_file_but_litter_arrives_byte_for_byte(tmp_path):
    files = {"a.json": b"{}\r\n", "LICENSE": b"x", ".npmrc": b"", "deep/logo.png": bytes(range(256))}
    litter = ["__pycache__/a.cpython-311.pyc", ".mypy_cache/3.9/a.json", ".DS_Store", "a.py~", "deep/.a.py.swp"]
    for name, content in {**files, **dict.fromkeys(litter, b"x")}.items():
        write(tmp_path / "extension" / name, content)
    (tmp_path / "extension/link").symlink_to("LICENSE")
    assert Release.of(payload_of(sources_in(tmp_path / "extension"))).files == {**files, "link": b"x"}


def test_tomli_is_release_2_5_0_unchanged_and_has_its_licence():
    sources = {name: text for name, text in library_sources().items() if name.startswith("tomli/")}
    assert "MIT License" in sources["tomli/LICENSE"]
    assert hashlib.sha256("".join(sources.values()).encode()).hexdigest()[:16] == "857661940e5f573a"
