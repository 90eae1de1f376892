"""Text stays text on its way to each desktop. Linux's clients are the real ones, on a bus of the test's own."""

import base64
import json
import re
import shutil
import subprocess
import sys

import pytest
from dkg_fleet.desktop import notify

from tests.support.homes import NO_DESKTOP, write

TEXT = """-it's "so" <b>&\\n $(id) `id` \u00e9\nnext"""
BUS = """<busconfig><listen>unix:dir={}</listen><policy context="default">
<allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy></busconfig>"""


@pytest.fixture
def programs(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}:{NO_DESKTOP}")
    return tmp_path


def arguments_of(name, programs, platform):
    noted = programs / "arguments"
    script = f"#!{sys.executable}\nimport json, sys\njson.dump(sys.argv[1:], open({str(noted)!r}, 'w'))\n"
    write(programs / name, script, 0o755)
    assert notify("Title", TEXT, platform)
    return json.loads(noted.read_text())


def test_macos_gets_the_text_as_an_argument_of_the_script(programs):
    assert arguments_of("osascript", programs, "darwin")[2:] == ["--", "Title", TEXT]


def test_wsl2_gets_the_text_encoded(programs):
    script = base64.b64decode(arguments_of("powershell.exe", programs, "linux")[-1]).decode("utf-16-le")
    assert [base64.b64decode(one).decode() for one in re.search(r"@\('(.*)', '(.*)'\)", script).groups()] == [
        "Title",
        TEXT,
    ]


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_no_test_has_a_desktop(platform):
    assert not notify("Title", TEXT, platform)


@pytest.mark.skipif(not all(map(shutil.which, ("dbus-daemon", "busctl", "gdbus"))), reason="needs D-Bus")
@pytest.mark.parametrize("client", ["busctl", "gdbus"])
def test_the_session_bus_gets_a_valid_call_and_one_that_nobody_takes_has_failed(tmp_path, monkeypatch, client):
    daemon, busctl = shutil.which("dbus-daemon"), shutil.which("busctl")
    (tmp_path / client).symlink_to(shutil.which(client))
    monkeypatch.setenv("PATH", f"{tmp_path}:{NO_DESKTOP}")
    config, pipes = write(tmp_path / "bus.conf", BUS.format("/tmp")), {"stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([daemon, f"--config-file={config}", "--print-address"], **pipes) as bus:
        try:
            monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus.stdout.readline().strip())
            watch = [busctl, "--user", "--json=short", "--match=member=Notify", "monitor"]
            with subprocess.Popen(watch, stderr=subprocess.PIPE, **pipes) as monitor:
                monitor.stderr.readline()  # it has begun
                is_shown = notify("Title", TEXT, "linux")
                call = json.loads(monitor.stdout.readline())["payload"]
                monitor.terminate()
        finally:
            bus.terminate()
    body = TEXT.replace("<b>&", "&lt;b&gt;&amp;")
    assert call == {"type": "susssasa{sv}i", "data": ["dkg-fleet", 0, "", "Title", body, [], {}, 0]}
    assert not is_shown
