"""A Dify app and an OpenAI-compatible server on loopback. Only the model is scripted.

    with FakeDify() as dify:
        dify.answers["too dark"] = answer("led on", device="desk_lamp")
        environment = dify.env  # or dify.openai_env

It is as strict as Dify's Service API is documented to be: the key, the endpoint for the app's
mode, `user`, and inputs that are declared, strings, present and short enough. It runs in threads,
so it serves a subprocess as well as an event loop.
"""

import json
import select
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "app-fakeSECRETkey0123456789"
NOTHING = '{"steps": []}'
TOKENS = 777
PING = b"event: ping\n\n"
_ENDPOINTS = {
    "/v1/completion-messages": (("completion",), "app_unavailable"),
    "/v1/workflows/run": (("workflow",), "not_workflow_app"),
    "/v1/chat-messages": (("chat", "advanced-chat", "agent-chat", "agent"), "not_chat_app"),
}


def answer(command, /, **args):
    """A model's answer of one step. Write `for_` and `except_` for the keywords."""
    step = {"command": command, "args": {name.rstrip("_"): v for name, v in args.items()}}
    return json.dumps({"steps": [step]}, ensure_ascii=False)


def variable(name, type="paragraph", **fields):
    return {type: {"variable": name, "label": name, "required": True, "default": "", **fields}}


def event(name, **fields):
    # Like Dify's encoder, this leaves U+2028 unescaped.
    return b"data: %s\n\n" % json.dumps({"event": name, **fields}, ensure_ascii=False).encode()


class Rejected(Exception):
    def __init__(self, status, code, message="refused"):
        self.status, self.body = status, {"code": code, "message": message, "status": status}


class FakeDify:
    def __init__(self, mode="completion", form=None):
        self.mode = mode
        names = ["CommandReference", "Information"]
        names += ["query"] if mode in ("completion", "workflow") else []
        self.form = [variable(name) for name in names] if form is None else form
        self.answers = {}
        """The model's raw text for a message. Any other message is "not a command"."""
        self.stream = None
        """If set, the bytes to stream in place of a healthy answer."""
        self.failure = None
        """If set, the (status, body) that answers a model call. A str body is sent as HTML."""
        self.unsupported = ()
        """Fields of a chat completion that get a 400."""
        self.finish_reason = "stop"
        self.asked = threading.Event()
        """Set when a model call arrives."""
        self.release = threading.Event()
        """Clear it to make the model think until it is set again."""
        self.release.set()
        self.loaded = threading.Event()
        """Clear it for a model that is not in memory. As in Ollama, a load then takes until
        `load_ends` is set, and is abandoned if the client that started it leaves."""
        self.loaded.set()
        self.load_ends = threading.Event()
        self.loaders = []
        """The `max_tokens` of each request that started a load."""
        self._loading = threading.Lock()
        self.paths = []
        self.calls = []
        """The body of each accepted model call, less the inputs that the app does not declare."""
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.app = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.env = {"DIFY_BASE_URL": self.url, "DIFY_API_KEY": KEY}
        self.openai_env = {
            "OPENAI_BASE_URL": self.url,
            "OPENAI_API_KEY": KEY,
            "OPENAI_MODEL": "fake-model",
        }

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.release.set()
        self._server.shutdown()
        self._server.server_close()

    def accept(self, path, body):
        """The user's message in a valid call to the app."""
        modes, wrong_app = _ENDPOINTS[path]
        if self.mode not in modes:
            raise Rejected(400, wrong_app)
        if not body.get("user") or not isinstance(body.get("inputs"), dict):
            raise Rejected(400, "invalid_param", "user and inputs are required")
        if "chat" in path and not body.get("query"):
            raise Rejected(400, "invalid_param", "query is required")
        if body.get("response_mode") != "streaming":
            raise Rejected(504, "unknown", "a blocking call outlasted the gateway")
        inputs = {}
        for (field,) in (entry.values() for entry in self.form):
            name, value = field["variable"], body["inputs"].get(field["variable"], "")
            if not isinstance(value, str) or (field["required"] and not value):
                raise Rejected(400, "invalid_param", f"{name} is required in input form")
            if len(value) > (field.get("max_length") or len(value)):
                raise Rejected(400, "invalid_param", f"{name} is too long")
            inputs[name] = value
        self.calls.append({**body, "inputs": inputs})
        return inputs.get("query") or body.get("query")

    def events(self, text):
        pieces = [text[start : start + 7] for start in range(0, len(text), 7)]
        flow = self.mode in ("workflow", "advanced-chat")
        if flow:
            yield event("workflow_started", data={"id": "run"})
            yield event("node_finished", data={"outputs": self.calls[-1]["inputs"]})
        for piece in pieces:
            if self.mode == "workflow":
                yield event("text_chunk", data={"text": piece})
            else:
                yield event("agent_message" if "agent" in self.mode else "message", answer=piece)
        yield PING
        if self.mode != "workflow":
            yield event("message_end", metadata={"usage": {"total_tokens": TOKENS}})
        if flow:
            data = {"status": "succeeded", "outputs": {"answer": text}, "total_tokens": TOKENS}
            yield event("workflow_finished", data=data)

    def load(self, body, client):
        with self._loading:
            if self.loaded.is_set():
                return
            self.loaders.append(body.get("max_tokens"))
            while not select.select([client], [], [], 0.005)[0]:
                if self.load_ends.is_set():
                    self.loaded.set()
                    return
            raise ConnectionAbortedError

    def complete(self, body):
        if body.get("model") != "fake-model":
            raise Rejected(404, "model_not_found")
        if any(field in body for field in self.unsupported):
            raise Rejected(400, "unsupported_value")
        self.calls.append(body)
        self.release.wait()
        text = self.answers.get(body["messages"][-1]["content"], NOTHING)
        message = {"role": "assistant", "content": text}
        choice = {"index": 0, "message": message, "finish_reason": self.finish_reason}
        return {"choices": [choice], "usage": {"total_tokens": TOKENS}}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # the client may leave at any time
            super().handle()

    def do_GET(self):
        app = self.server.app
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        app.paths.append(self.path)
        try:
            if not self.path.startswith("/v1/"):
                self._send(404, "<html>Not found</html>")
            elif self.headers.get("Authorization") != f"Bearer {KEY}":
                sent = self.headers.get("Authorization")
                raise Rejected(401, "unauthorized", f"Incorrect key: {sent}")
            elif self.command == "POST":
                self._call(app, body)
            elif self.path == "/v1/info":
                self._send(200, {"name": "pintalk", "tags": [], "mode": app.mode})
            elif self.path == "/v1/parameters":
                self._send(200, {"user_input_form": app.form})
            elif self.path == "/v1/models":
                self._send(200, {"object": "list", "data": [{"id": "fake-model"}]})
            else:
                raise Rejected(404, "not_found")
        except Rejected as rejected:
            openai = self.path == "/v1/chat/completions"
            self._send(rejected.status, {"error": rejected.body} if openai else rejected.body)

    do_POST = do_GET

    def _call(self, app, body):
        app.asked.set()
        if app.failure:
            return self._send(*app.failure)
        if self.path == "/v1/chat/completions":
            app.load(body, self.connection)
            return self._send(200, app.complete(body))
        text = app.answers.get(app.accept(self.path, body), NOTHING)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream; charset=utf-8")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        self._chunk(PING)
        while not app.release.wait(0.05):
            self._chunk(PING)
        for data in app.events(text) if app.stream is None else app.stream:
            # In two halves, so that lines and characters straddle reads.
            for half in filter(None, (data[: len(data) // 2], data[len(data) // 2 :])):
                self._chunk(half)
        return self._chunk(b"")

    def _chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def _send(self, status, body):
        html = isinstance(body, str)
        data = (body if html else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if html else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
