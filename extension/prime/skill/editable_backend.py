"""The least that PEP 660 asks of a build backend: a wheel whose one .pth file points at src/."""

from __future__ import annotations

import zipfile
from pathlib import Path

RELEASE = "dkg_fleet_skill-1"


def build_editable(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    files = {
        "dkg_fleet_skill.pth": f"{Path(__file__).resolve().parent / 'src'}\n",
        f"{RELEASE}.dist-info/METADATA": "Metadata-Version: 2.1\nName: dkg-fleet-skill\nVersion: 1\n",
        f"{RELEASE}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = f"{RELEASE}.dist-info/RECORD"
    files[record] = "".join(f"{path},,\n" for path in [*files, record])
    name = f"{RELEASE}-py3-none-any.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)
    return name
