"""Desktop notifications, through programs that come with each system. No text is ever read as code or markup."""

from __future__ import annotations

import base64
import html
import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress

from .shared.paths import COMMAND

_PATIENCE_SECONDS = 15  # PowerShell is slow to start
_BUS_NAME, _BUS_PATH = "org.freedesktop.Notifications", "/org/freedesktop/Notifications"
_WINDOWS_FOLDER = "/mnt/c/Windows/System32/WindowsPowerShell/v1.0"  # a service's PATH has none of Windows'
# Windows shows a toast only for a registered application, so it comes in PowerShell's name.
_TOAST = r"""
$ErrorActionPreference = 'Stop'
$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]
$toast = $manager::GetTemplateContent('ToastText02')
$fields, $texts = $toast.GetElementsByTagName('text'), @('%s', '%s')
0, 1 | ForEach-Object {
    $text = [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($texts[$_]))
    $null = $fields.Item($_).AppendChild($toast.CreateTextNode($text))
}
$application = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'
$manager::CreateToastNotifier($application).Show([Windows.UI.Notifications.ToastNotification]::new($toast))
"""


def notify(title: str, text: str, platform: str = sys.platform) -> bool:
    """Raise a notification of plain text, and say whether the desktop took it. It may take seconds."""
    if platform == "darwin":
        return _notify_macos(title, text)
    return _notify_session_bus(title, text) or _notify_windows(title, text)


def _notify_session_bus(title: str, text: str) -> bool:
    """With systemd's client, or else GLib's. A timeout of 0 keeps it until it is dismissed."""
    if not (os.environ.get("DBUS_SESSION_BUS_ADDRESS") or os.environ.get("XDG_RUNTIME_DIR")):
        return False  # gdbus would launch a bus of its own
    body = html.escape(text, quote=False)
    if shutil.which("busctl"):
        call = ["call", _BUS_NAME, _BUS_PATH, _BUS_NAME, "Notify", "susssasa{sv}i"]
        return _succeeds("busctl", "--user", "--", *call, COMMAND, "0", "", title, body, "0", "0", "0")
    call = ["call", "--session", "--dest", _BUS_NAME, "--object-path", _BUS_PATH, "--method", f"{_BUS_NAME}.Notify"]
    name, *texts = (json.dumps(one, ensure_ascii=False) for one in (COMMAND, "", title, body))  # as GVariant quotes
    return _succeeds("gdbus", *call, name, "uint32 0", *texts, "@as []", "@a{sv} {}", "0")


def _notify_windows(title: str, text: str) -> bool:
    """From WSL2."""
    script = _TOAST % (_base64(title, "utf-8"), _base64(text, "utf-8"))
    options = ["-NoProfile", "-NonInteractive", "-EncodedCommand", _base64(script, "utf-16-le")]
    return _succeeds("powershell.exe", *options, also_in=_WINDOWS_FOLDER)


def _notify_macos(title: str, text: str) -> bool:
    script = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
    return _succeeds("osascript", "-e", script, "--", title, text)


def _base64(text: str, encoding: str) -> str:
    return base64.b64encode(text.encode(encoding, "replace")).decode()


def _succeeds(name: str, *arguments: str, also_in: str = "/usr/bin") -> bool:
    if program := shutil.which(name) or shutil.which(name, path=also_in):
        with suppress(OSError, ValueError, subprocess.TimeoutExpired):
            done = subprocess.run(  # pylint: disable=ansible-bad-function
                [program, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=_PATIENCE_SECONDS,
                check=False,
            )
            return done.returncode == 0
    return False
