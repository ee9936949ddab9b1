"""A client's feature tags, from the draft extension for content negotiation.

Tags shape what a result looks like. They never affect what may be read.
"""

import re
from typing import NamedTuple

EXTENSION = "io.modelcontextprotocol/content-negotiation"
# Such as `agent`, `!interactive`, `format=json` or `format!=json`.
_TAG = re.compile(r"!?[\w-]+|[\w-]+!?=[\w.+/-]+", re.ASCII)
_TAGS_MAX, _TAG_LENGTH_MAX = 64, 128
# The values of each key. If the client rules one out, the first that remains is used.
_CHOICES = {"format": ("markdown", "text", "json"), "verbosity": ("standard", "compact", "verbose")}


class Preferences(NamedTuple):
    """What a client's tags ask of a result."""

    form: str | None = None
    verbosity: str = "standard"
    knows_tools: bool = False  # whether hints may name a tool
    interactive: bool | None = None  # whether the agent can ask its user; None if it does not say


def read_preferences(declaration: object) -> Preferences:
    """Return what a client's declaration asks for. Whatever is unknown or malformed is ignored."""
    features = declaration.get("features") if isinstance(declaration, dict) else None
    given = features[:_TAGS_MAX] if isinstance(features, list) else []
    tags = [
        t for t in given if isinstance(t, str) and len(t) <= _TAG_LENGTH_MAX and _TAG.fullmatch(t)
    ]

    def holds(name: str) -> bool:
        return name in tags and f"!{name}" not in tags

    def choice(key: str, inferred: str | None) -> str | None:
        """Return the first value that a tag asks for, else `inferred` unless it is ruled out."""
        allowed = [value for value in _CHOICES[key] if f"{key}!={value}" not in tags]
        asked = (value for tag in tags for value in allowed if tag == f"{key}={value}")
        # No preference means JSON first, so ruling that out is a preference too.
        is_allowed = (inferred or "json") in allowed
        return next(asked, inferred if is_allowed else next(iter(allowed), None))

    inferred = (
        None if holds("agent") == holds("human") else "json" if holds("agent") else "markdown"
    )
    interactive = False if "!interactive" in tags else True if "interactive" in tags else None
    return Preferences(
        choice("format", inferred),
        choice("verbosity", "standard") or "standard",
        holds("mcp-capable"),
        interactive,
    )


def tags_of(preferences: Preferences) -> list[str]:
    """Return a few tags from which `read_preferences` reads these same preferences."""
    form, verbosity, knows_tools, interactive = preferences
    return [
        *[f"format={form}"] * bool(form),
        f"verbosity={verbosity}",
        *["mcp-capable"] * knows_tools,
        *{True: ["interactive"], False: ["!interactive"], None: []}[interactive],
    ]
