"""A spinner that appears only when the wait is long enough to notice."""

import contextlib
import threading
from collections.abc import Callable, Iterator

_DELAY_SECONDS = 0.4


@contextlib.contextmanager
def spinner() -> Iterator[Callable[[str], None]]:
    """Yields a function that sets the message."""
    done, latest = threading.Event(), ["Reading"]

    def spin() -> None:
        if done.wait(_DELAY_SECONDS):
            return
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("") as status:
            while not done.wait(0.1):
                status.update(Text(latest[0], no_wrap=True, overflow="ellipsis"))

    def report(message: str) -> None:
        latest[0] = message

    thread = threading.Thread(target=spin, daemon=True)
    thread.start()
    try:
        yield report
    finally:
        done.set()
        thread.join()
