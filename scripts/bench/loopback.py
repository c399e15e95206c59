"""A chat API that answers at once, in a process of its own."""

import multiprocessing
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import requests
from aiohttp import web

CONCURRENT = 16

Answer = Callable[[bytes], str]  # from a request's body


@dataclass(frozen=True)
class Loopback:
    url: str

    def flags(self, tasks: str, output: Path, model: str = "loopback") -> list[object]:
        return [
            *("--tasks", tasks, "--model", "local-chat-completions", "--apply_chat_template"),
            *("--model_args", f"model={model},base_url={self.url},num_concurrent={CONCURRENT}"),
            *("--output_path", output, "--log_samples"),
        ]

    def arrivals(self) -> list[float]:
        """By time.time(), since the last call."""
        return list(requests.get(self.url, timeout=60).json())


def _always_a(_body: bytes) -> str:
    return "The answer is A."


@contextmanager
def loopback(keep_bodies_in: Path | None = None, answer: Answer = _always_a) -> Iterator[Loopback]:
    with socket.create_server(("127.0.0.1", 0)) as listening:
        process = multiprocessing.Process(target=_serve, args=(listening, keep_bodies_in, answer))
        process.start()
        try:
            yield Loopback(f"http://127.0.0.1:{listening.getsockname()[1]}/")
        finally:
            process.kill()


def _serve(listening: socket.socket, keep_bodies_in: Path | None, reply: Answer) -> None:
    arrivals: list[float] = []

    async def answer(request: web.Request) -> web.Response:
        arrivals.append(time.time())
        number, body = len(arrivals), await request.read()
        if keep_bodies_in:
            (keep_bodies_in / str(number)).write_bytes(body)
        return web.json_response({"choices": [{"index": 0, "message": {"content": reply(body)}}]})

    async def report(_request: web.Request) -> web.Response:
        response = web.json_response(arrivals)
        arrivals.clear()
        return response

    application = web.Application(client_max_size=2**30)
    application.add_routes([web.post("/", answer), web.get("/", report)])
    web.run_app(application, sock=listening, print=None)
