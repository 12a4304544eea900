"""llama-server on loopback, for the length of a `with`."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

HOST = "127.0.0.1"
TEMPLATE = Path(__file__).with_name("chat.jinja")
LOADING_SECONDS = 300


@dataclass(frozen=True)
class Server:
    url: str

    def is_ready(self) -> bool:
        try:
            return self._get("health").is_success
        except httpx.TransportError:
            return False

    def tokens_written(self) -> int:
        lines = self._get("metrics").text.splitlines()
        counters = dict(line.split() for line in lines if line.startswith("llamacpp:"))
        return int(counters["llamacpp:tokens_predicted_total"])

    def _get(self, path: str) -> httpx.Response:
        return httpx.get(f"{self.url}/{path}", trust_env=False, timeout=60)


@contextmanager
def serving(program: Path, weights: Path, threads: int, log: Path) -> Iterator[Server]:
    port = _free_port()
    command = [
        *("nice", "-n", 19, program, "--model", weights, "--host", HOST, "--port", port),
        *("--threads", threads, "--parallel", 1, "--ctx-size", 4096, "--temp", 0),
        # With the default half floats, the conda-forge build is several times slower.
        *("--cache-type-k", "f32", "--cache-type-v", "f32", "--flash-attn", "off"),
        *("--metrics", "--jinja", "--chat-template-file", TEMPLATE),
    ]
    with log.open("w") as output:
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)
    try:
        server, deadline = Server(f"http://{HOST}:{port}"), time.monotonic() + LOADING_SECONDS
        while not server.is_ready():
            if process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"llama-server did not start. Its reasons are in {log}.")
            time.sleep(0.5)
        yield server
    finally:
        process.kill()  # It holds nothing to save, and a gentler stop waits for a reply to end.
        process.wait()


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])
