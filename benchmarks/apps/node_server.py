"""Runs a Node server on a free loopback port."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic, sleep

from .builders import NO_TELEMETRY

HOST = "127.0.0.1"
_STARTUP_TIMEOUT_SECONDS = 60


@contextmanager
def run_node_server(directory: Path, command: Sequence[str], **variables: str) -> Iterator[int]:
    """Run `command` with `HOST`, `PORT` and `variables` set. Yield the port once it is open."""
    with socket.create_server((HOST, 0)) as listener:
        port = listener.getsockname()[1]
    environment = os.environ | NO_TELEMETRY | variables | {"HOST": HOST, "PORT": str(port)}
    with subprocess.Popen(
        command,
        cwd=directory,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=sys.stderr,
        process_group=0,
    ) as process:
        try:
            _wait_for_port(port, process)
            yield port
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def _wait_for_port(port: int, process: subprocess.Popen[bytes]) -> None:
    deadline = monotonic() + _STARTUP_TIMEOUT_SECONDS
    while process.poll() is None:
        with suppress(ConnectionRefusedError), socket.create_connection((HOST, port)):
            return
        if monotonic() > deadline:
            raise TimeoutError(
                f"{process.args!r} did not open port {port} in {_STARTUP_TIMEOUT_SECONDS} s."
            )
        sleep(0.05)
    raise subprocess.CalledProcessError(process.returncode, process.args)
