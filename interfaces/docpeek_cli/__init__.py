"""The command line."""

import gc
import os
import sys


def main() -> None:
    # Start-up makes many objects and frees none, so looking for garbage then only costs time.
    gc.set_threshold(50_000)
    # httpx would load its own command line, and with it rich and pygments.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    try:
        from docpeek_cli.application import run

        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    try:
        sys.stdout.flush()
    except OSError:  # the reader has gone, and Python must not try again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()
    sys.exit(status)
