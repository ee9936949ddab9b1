"""Starting the HTTP server: its socket, and the worker processes that share it."""

import functools
import gc
import ipaddress
import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from typing import Any

import uvicorn
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors.multiprocess import SIGNALS, Multiprocess

from docpeek import DocpeekError, InvalidRequest
from docpeek_mcp import HttpOptions

_START_SECONDS = 120


def serve_http(options: HttpOptions) -> None:
    """Serve until the process is told to stop. With one worker, this process is that worker."""
    if not (options.token or _is_loopback(options.host)):
        raise InvalidRequest(
            f"Listening on {options.host} needs a bearer token. "
            "Put one in the variable DOCPEEK_TOKEN."
        )
    listener = _listen(options)
    address = f"http://{options.host_in_urls}:{listener.getsockname()[1]}/mcp"
    announce = functools.partial(print, f"Serving MCP at {address}", file=sys.stderr, flush=True)
    config = uvicorn.Config(
        functools.partial(_start_worker, options, gc.get_threshold()[0]),
        factory=True,
        workers=options.workers,
        ws="none",
        log_level="warning",
        timeout_graceful_shutdown=5,
        timeout_keep_alive=75,
        timeout_worker_healthcheck=15,  # parsing a huge page keeps a worker from answering
    )
    if options.workers > 1:
        _Supervisor(config, listener, announce).run()
    else:
        config.load()
        announce()
        uvicorn.Server(config).run([listener])


class _Supervisor(Multiprocess):
    """uvicorn's supervisor, which also announces when all workers are ready, or raises."""

    def __init__(
        self, config: uvicorn.Config, listener: socket.socket, announce: Callable[[], None]
    ) -> None:
        # uvicorn would take a hang-up as the order to restart, and so outlive its terminal.
        kept = {
            n: signal.getsignal(n) for n in SIGNALS if SIGNALS[n] not in ("INT", "TERM", "BREAK")
        }
        super().__init__(config, [listener])
        for number, handler in kept.items():
            signal.signal(number, handler)
        self._announce, self._has_failed = announce, False

    def init_processes(self) -> None:
        super().init_processes()
        # Clients are not invited before all are ready, or the first would get every one.
        if all(process.wait_until_ready(_START_SECONDS) for process in self.processes):
            self._announce()
        else:
            self.handle_signals()
            self._has_failed = not self.should_exit.is_set()
            self.should_exit.set()

    def run(self) -> None:
        super().run()
        if self._has_failed or any(each.exitcode == STARTUP_FAILURE for each in self.processes):
            raise DocpeekError("A worker did not start. Serve without --workers to see why.")


def _start_worker(options: HttpOptions, gc_threshold: int) -> Any:
    """Return the application for the worker that calls this.

    The SDK is imported only here, so the supervisor stays small.
    """
    if parent := multiprocessing.parent_process():

        def end_with_parent() -> None:
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

        threading.Thread(target=end_with_parent, name="orphan", daemon=True).start()
        gc.set_threshold(gc_threshold)
    from docpeek_mcp.worker import build_application

    return build_application(options)


def _listen(options: HttpOptions) -> socket.socket:
    """Return the listening socket, which all workers share."""
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        listener = socket.create_server((options.host, options.port), family=family, backlog=1024)
    except OSError as error:
        raise DocpeekError(
            f"Cannot listen on {options.host_in_urls}:{options.port}: {error.strerror}. "
            "Choose another port or host."
        ) from error
    # Accepted connections inherit it. Without it, each answer waits 40 ms between its parts.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
