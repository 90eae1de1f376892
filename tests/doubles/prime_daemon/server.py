"""The daemon's socket and its commands."""

import contextlib
import json
import shutil
import socket
import tempfile
import threading
from socketserver import StreamRequestHandler, ThreadingUnixStreamServer

from .run import run_tool
from .session import PROTOCOL, RefusedError, Session


class PrimeDaemon(ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(self, agent_dir, model, version="0.8"):
        self._folder = tempfile.mkdtemp(prefix="daemon-")  # a socket's path must be short
        self.socket_path = f"{self._folder}/daemon.sock"
        super().__init__(self.socket_path, _Client)
        self.agent_dir, self.model, self.is_rust = agent_dir, model, version == "0.10"
        self.sessions, self.clients, self.commands = {}, set(), []
        self.before = {}  # by a command's type, what happens just before it is next carried out
        self.run_tool = run_tool
        self.news = []  # frames that come before the greeting
        self.hello = {
            "type": "daemon_hello",
            "protocol": PROTOCOL,
            "schemaRevision": 30 if self.is_rust else 22,
            "appVersion": f"{version}.0",
            "serverCapabilities": ["attach_snapshot", "event_sequence", "slim_attach", "session_input_admission"],
        }

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        for client in list(self.clients):
            client.send({"type": "daemon_closing", "reason": "shutdown"})
            with contextlib.suppress(OSError):
                client.connection.shutdown(socket.SHUT_RDWR)
        for session in self.sessions.values():
            session.kill()
        shutil.rmtree(self._folder, ignore_errors=True)

    def open_session(self, **options):
        session = Session(self, **options)
        self.sessions[session.active_id] = session
        session.write_worker_file()
        return session

    def sent(self, kind):
        return [command for command in self.commands if command["type"] == kind]

    def session_for(self, command):
        session = self.sessions.get(command.get("activeSessionId"))
        if session and session.state == "stopped" and self.is_rust:
            session.state = "ready"
        if session is None or session.state == "stopped":
            raise RefusedError(f"Unknown active session: {command.get('activeSessionId')}")
        if session.state == "failed":
            raise RefusedError("Session worker is failed")
        return session


class _Client(StreamRequestHandler):
    def handle(self):
        self._writing = threading.Lock()
        self.server.clients.add(self)
        for frame in (*self.server.news, self.server.hello):
            self.send(frame)
        try:
            with contextlib.suppress(ConnectionError):
                for line in self.rfile:
                    self._receive(json.loads(line))
        finally:
            self.server.clients.discard(self)
            for session in list(self.server.sessions.values()):
                session.attached.discard(self)

    def send(self, frame):
        with self._writing, contextlib.suppress(OSError, ValueError):
            self.wfile.write(json.dumps(frame, ensure_ascii=False).encode(errors="replace") + b"\n")

    def _receive(self, envelope):
        is_readable = envelope["type"] == "command" and envelope["protocol"] == PROTOCOL
        command = envelope["command"] if is_readable else {"type": "parse"}
        kind = command["type"]

        def answer(data=None, error=None):
            outcome = {"success": False, "error": error} if error else {"success": True}
            head = {"id": envelope["id"], "type": "response", "command": kind}
            self.send(head | outcome | ({"data": data} if data else {}))

        self.server.commands.append(command)
        self.server.before.pop(kind, lambda: None)()
        try:
            if not is_readable:
                raise RefusedError("Daemon commands require protocol 7 or newer")
            if not hasattr(self, f"_on_{kind}"):
                raise RefusedError(f"Unknown daemon command: {kind}")
            getattr(self, f"_on_{kind}")(command, answer)
        except RefusedError as refusal:
            answer(error=str(refusal))

    def _on_ack_result(self, command, answer):
        pass

    def _on_list(self, command, answer):
        answer({"sessions": [one.row() for one in list(self.server.sessions.values()) if one.state != "stopped"]})

    def _on_attach(self, command, answer):
        session = self.server.session_for(command)
        with session.lock:
            session.attached.add(self)
            answer({"activeSessionId": session.active_id, "snapshot": session.snapshot()})

    def _on_prompt(self, command, answer):
        self.server.session_for(command).submit(command["message"], command.get("streamingBehavior"))
        answer()

    def _on_prompt_and_wait(self, command, answer):
        self.server.session_for(command).submit(command["message"], command.get("streamingBehavior"), answer)

    def _on_abort(self, command, answer):
        self.server.session_for(command).interrupt()
        answer()

    def _on_mutate_queued_message(self, command, answer):
        is_applied = self.server.session_for(command).withdraw(command["index"], command["expectedText"])
        answer({"status": "applied" if is_applied else "rejected"})

    def _on_set_session_name(self, command, answer):
        self.server.session_for(command).rename(command["name"])
        answer()
