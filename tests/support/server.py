"""An OpenAI-style server on loopback that records what it is asked."""

import base64
import json
import sys
import threading
from dataclasses import astuple, dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    body: dict
    authorization: str | None = None
    headers: dict = field(default_factory=dict)

    @property
    def parts(self):
        """The last user turn, as a list of parts."""
        content = self.body["messages"][-1]["content"] if self.is_chat else self.body["prompt"]
        return [{"type": "text", "text": content}] if isinstance(content, str) else content

    @property
    def is_chat(self):
        return "messages" in self.body

    @property
    def text(self):
        return "".join(part["text"] for part in self.parts if part["type"] == "text")

    @property
    def images(self):
        urls = [part["image_url"]["url"] for part in self.parts if part["type"] == "image_url"]
        return [base64.b64decode(url.partition(",")[2]) for url in urls]


@dataclass
class Raw:
    """A response as it goes on the wire. `length` may promise more than the body holds."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)
    length: int | None = None


class Server(ThreadingHTTPServer):
    """`answer` takes a Request and gives a reply's text, a body, a status and headers, or a Raw.

    With None it hangs up.
    """

    request_queue_size = 64
    listing = 501  # the status of its list of models

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = []
        self.answer = lambda request: "A"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        if not isinstance(sys.exc_info()[1], ConnectionError):  # a client that timed out
            super().handle_error(request, address)

    def chat(self, model="local-chat-completions", **model_args):
        """The harness's arguments for this server as a chat API."""
        url = f"http://127.0.0.1:{self.server_port}/v1/chat/completions"
        model_args = {"model": "loopback", "base_url": url, "max_retries": 1} | model_args
        return {"model": model, "model_args": model_args, "apply_chat_template": True}

    def completions(self, **model_args):
        url = f"http://127.0.0.1:{self.server_port}/v1/completions"
        model_args = {
            "model": "loopback",
            "base_url": url,
            "tokenizer_backend": "none",
        } | model_args
        return {"model": "local-completions", "model_args": model_args}


def chat_response(finish_reason="stop", **message):
    return {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # which keeps connections open, as services do
    disable_nagle_algorithm = True

    def do_GET(self):
        self.send_error(self.server.listing)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(body, self.headers["Authorization"], dict(self.headers))
        self.server.requests.append(request)
        response = self.server.answer(request)
        status, headers, length = 200, {}, None
        if response is None:
            self.close_connection = True
            return
        if isinstance(response, Raw):
            status, response, headers, length = astuple(response)
        elif isinstance(response, tuple):
            status, headers = response
            response = {"error": {"message": f"{headers}, {request.authorization}"}}
        elif isinstance(response, str) and request.is_chat:
            response = chat_response(content=response)
        elif isinstance(response, str):
            response = {"choices": [{"index": 0, "text": response, "finish_reason": "stop"}]}
        data = response if isinstance(response, bytes) else json.dumps(response).encode()
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(length or len(data)))
        self.end_headers()
        self.wfile.write(data)
        self.close_connection |= bool(length)

    def log_message(self, *_):
        pass


class JudgeServer(Server):
    """Answers the first check by itself. `grade` takes any other request."""

    def __init__(self):
        super().__init__()
        self.grade = lambda request: "1"
        self.answer = lambda request: "OK" if "word OK" in request.text else self.grade(request)

    @property
    def graded(self):
        return [request for request in self.requests if "word OK" not in request.text]
