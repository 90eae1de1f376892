"""A module's imports from the zip that Ansible sends."""

import json
import subprocess
import zipfile

from tests.support.homes import ROOT
from tests.support.playbooks import TARGET_PYTHON

PROGRAM = """
import json, sys
sys.path.insert(0, sys.argv[1])
compiled = []
sys.addaudithook(lambda event, arguments: event == "compile" and compiled.append(arguments[1]))
import ours.importing
ours.importing.speed_up_imports()
import ours.inner.late
print(json.dumps([[one.__file__, compiled.count(one.__file__)] for one in (ours.inner, ours.inner.late)]))
"""


def test_each_file_is_compiled_once_under_its_own_name(tmp_path):
    late = ("ours/inner/__init__.py", "ours/inner/late.py")
    with zipfile.ZipFile(path := tmp_path / "payload.zip", "w") as payload:
        payload.write(ROOT / "plugins/module_utils/_setup/importing.py", "ours/importing.py")
        for name in ("ours/__init__.py", *late):
            payload.writestr(name, "")
    found = json.loads(subprocess.check_output([TARGET_PYTHON, "-c", PROGRAM, path]))
    assert found == [[str(path / name), 1] for name in late]
