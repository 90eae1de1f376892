"""A scripted model behind OpenAI's streaming chat API and those of model_dialects.py, on a loopback port.

    with Model() as model:
        model.script(Answer("Let me look.", tool=("bash", {"command": "ls"})), Answer("Done."))
        model.script(Answer(status=500, error="Overloaded"))
        held = Answer("Half", hold=True)  # stays open after its text: held.reached.wait(), held.release()
        model.requests[-1].prompt         # also .body, and .texts(role)

Each of the agent's requests takes the next scripted answer; without one, it gets "Echo: " and its prompt. Requests
that offer no tools are the host's own, such as summaries: they go to `side_requests` and leave the script alone.
"""

import contextlib
import json
import threading
import uuid
from collections import ChainMap, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.doubles import model_dialects


@dataclass(eq=False)
class Answer:
    text: str = ""
    thinking: str = ""
    tool: tuple[str, dict] | None = None
    status: int = 200
    error: str = ""  # with status 200, the stream fails after its text
    hold: bool = False
    for_prompt: str = ""  # only a request whose user texts hold this gets it, for agents that work side by side
    then: Callable[[], object] = lambda: None  # is called once it has been sent
    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def release(self):
        self.released.set()

    def pause(self):
        self.reached.set()
        if self.hold:
            self.released.wait()

    def deltas(self):
        if self.thinking:
            yield {"reasoning_content": self.thinking}
        for start in range(0, len(self.text), 8):
            yield {"content": self.text[start : start + 8]}
        if self.tool:
            function = {"name": self.tool[0], "arguments": json.dumps(self.tool[1])}
            yield {"tool_calls": [{"index": 0, "id": uuid.uuid4().hex, "type": "function", "function": function}]}


@dataclass(frozen=True)
class Request:
    body: dict

    def texts(self, role):
        messages = self.body.get("messages") or self.body.get("contents") or self.body["input"]
        contents = [
            message.get("content") or message.get("parts") or "" for message in messages if message.get("role") == role
        ]
        return [each if isinstance(each, str) else "".join(part.get("text", "") for part in each) for each in contents]

    @property
    def prompt(self):
        return self.texts("user")[-1]


class Model(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.side_requests, self.summary = [], "A summary."
        self._script = deque()
        self._given = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.reset()
        self.shutdown()
        self.server_close()

    def script(self, *answers):
        self._script.extend(answers)

    def reset(self):
        """Forget the script and the requests, and let go of every held answer."""
        for answer in self._given:
            answer.release()
        for record in (self._script, self._given, self.requests, self.side_requests):
            record.clear()

    def answer(self, request):
        if not request.body.get("tools"):
            self.side_requests.append(request)
            return Answer(self.summary)
        self.requests.append(request)
        fitting = (
            one for one in tuple(self._script) if not one.for_prompt or one.for_prompt in str(request.texts("user"))
        )
        if answer := next(fitting, None):
            self._script.remove(answer)
        answer = answer or Answer(f"Echo: {request.prompt}")
        self._given.append(answer)
        return answer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = Request(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        answer = self.server.answer(request)
        route = self.path.partition("?")[0].rpartition(":")[2]
        is_streamed = answer.status == 200 and (request.body.get("stream") or route == "streamGenerateContent")
        with contextlib.suppress(ConnectionError):  # an agent that aborts hangs up
            self.send_response(answer.status)
            self.send_header("Content-Type", "text/event-stream" if is_streamed else "application/json")
            self.end_headers()
            if is_streamed and (dialect := model_dialects.BY_PATH.get(route)):
                answer.pause()
                for event in dialect(answer):
                    self.wfile.write(f"event: {event['type']}\n".encode() if "type" in event else b"")
                    self._send(event)
            elif is_streamed:
                self._stream(answer)
            elif route == "generateContent":  # as Gemini CLI asks for a summary
                (event,) = model_dialects.BY_PATH["streamGenerateContent"](answer)
                self.wfile.write(json.dumps(event).encode())
            elif answer.status == 200:  # as Hermes' scheduled jobs ask
                message = {"role": "assistant", **ChainMap(*answer.deltas()), "content": answer.text}
                choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if answer.tool else "stop"}
                self.wfile.write(json.dumps({"choices": [choice]}).encode())
            else:
                self.wfile.write(json.dumps({"error": {"message": answer.error}}).encode())
        answer.then()

    def _stream(self, answer):
        for delta in answer.deltas():
            self._send({"choices": [{"index": 0, "delta": delta}]})
        answer.pause()
        if answer.error:
            self._send({"error": {"message": answer.error}})
            return
        choice = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if answer.tool else "stop"}
        self._send({"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}})
        self.wfile.write(b"data: [DONE]\n\n")

    def _send(self, chunk):
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def log_message(self, *_):
        pass
