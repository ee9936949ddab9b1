"""A session's ID, which spells out what `initialize` settled, so that no server need keep that.

A client may change its ID, and gains only what it could have asked for.
"""

import re
import secrets

from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS

from docpeek_mcp.negotiation import Preferences, tags_of

HEADER = "mcp-session-id"
_ID = re.compile(rf"[\da-f]{{32}}\.({'|'.join(HANDSHAKE_PROTOCOL_VERSIONS)})((?:\.[a-z!=-]+)*)")


def new_id(version: str, preferences: Preferences) -> str:
    """The random part keeps one client from cancelling another's calls."""
    return ".".join([secrets.token_hex(16), version, *tags_of(preferences)])


def version_in(session: str) -> str | None:
    """None if it is no ID of ours."""
    found = _ID.fullmatch(session)
    return found[1] if found else None


def declaration_in(session: str) -> dict[str, list[str]] | None:
    """As the client declared it for content negotiation."""
    found = _ID.fullmatch(session)
    return {"features": found[2].split(".")} if found else None
