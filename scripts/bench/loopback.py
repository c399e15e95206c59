"""A chat API in a process of its own, which answers at once or after a set time."""

import asyncio
import multiprocessing
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp
import requests
from aiohttp import web

CONCURRENT = 16

Answer = Callable[[bytes], str]  # from a request's body
Delay = Callable[[bytes], float]  # likewise, in seconds


@dataclass(frozen=True)
class Loopback:
    url: str

    def flags(
        self, tasks: str, output: Path, model: str = "loopback", at_a_time: int | None = CONCURRENT
    ) -> list[object]:
        concurrency = f",num_concurrent={at_a_time}" if at_a_time else ""
        return [
            *("--tasks", tasks, "--model", "local-chat-completions", "--apply_chat_template"),
            *("--model_args", f"model={model},base_url={self.url}{concurrency}"),
            *("--output_path", output, "--log_samples"),
        ]

    def arrivals(self) -> list[float]:
        return [arrived for arrived, _ in self.spans()]

    def spans(self) -> list[tuple[float, float]]:
        """When each request since the last call arrived and was answered, by time.time()."""
        return [(start, end) for start, end in requests.get(self.url, timeout=60).json()]


def _always_a(_body: bytes) -> str:
    return "The answer is A."


@contextmanager
def loopback(
    keep_bodies_in: Path | None = None, answer: Answer = _always_a, delay: Delay | None = None
) -> Iterator[Loopback]:
    with socket.create_server(("127.0.0.1", 0)) as listening:
        process = multiprocessing.Process(
            target=_serve, args=(listening, keep_bodies_in, answer, delay)
        )
        process.start()
        try:
            yield Loopback(f"http://127.0.0.1:{listening.getsockname()[1]}/")
        finally:
            process.kill()


async def send_all(url: str, bodies: list[dict[str, Any]], at_a_time: int = CONCURRENT) -> None:
    """A client that never leaves a slot idle."""
    waiting = iter(bodies)

    async def worker(session: aiohttp.ClientSession) -> None:
        for body in waiting:
            async with session.post(url, **body) as response:
                await response.json()

    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(worker(session) for _ in range(at_a_time)))


def _serve(
    listening: socket.socket, keep_bodies_in: Path | None, reply: Answer, delay: Delay | None
) -> None:
    spans: list[list[float]] = []

    async def answer(request: web.Request) -> web.Response:
        spans.append(span := [time.time()])
        number, body = len(spans), await request.read()
        if keep_bodies_in:
            (keep_bodies_in / str(number)).write_bytes(body)
        if delay:
            await asyncio.sleep(delay(body))
        span.append(time.time())
        return web.json_response({"choices": [{"index": 0, "message": {"content": reply(body)}}]})

    async def report(_request: web.Request) -> web.Response:
        response = web.json_response(spans)
        spans.clear()
        return response

    application = web.Application(client_max_size=2**30)
    application.add_routes([web.post("/{path:.*}", answer), web.get("/", report)])
    web.run_app(application, sock=listening, print=None)
