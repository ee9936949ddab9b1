"""Matching names against a caller's regular expression, at a bounded cost."""

import math
import re
import time
from collections.abc import Callable

import regex

from docpeek.model import limits
from docpeek.model.errors import InvalidRequest


def name_pattern(pattern: str) -> Callable[[], Callable[[str], bool]]:
    """Compile the pattern. Each call of the result starts one timed pass over a site's names."""
    # Counted repeats are unrolled when compiling, and nested ones multiply.
    counts = [
        int(n) or 1 for n in re.findall(r"\{\s*(\d+)", re.sub(r"\s|\(\?#[^)]*\)", "", pattern))
    ]
    limits.PATTERN_REPEATS.check(math.prod(counts), "The pattern")
    try:
        compiled = regex.compile(pattern)
    except (regex.error, RecursionError, ValueError, KeyError, OverflowError) as error:
        raise InvalidRequest(
            f"{pattern!r} is not a regular expression: {error}. For a wildcard, "
            "write .* and not *.",
            code="bad-pattern",
        ) from error

    def start() -> Callable[[str], bool]:
        give_up = time.thread_time() + limits.PATTERN_TIME.most

        def matches(name: str) -> bool:
            try:
                if (left := give_up - time.thread_time()) > 0:
                    return bool(compiled.search(name, timeout=left, concurrent=True))
            except (TimeoutError, MemoryError):
                pass
            raise limits.PATTERN_TIME.error("The pattern")

        return matches

    return start
