"""Finds the user's own credentials in any spelling, and removes them and others from an export."""

import base64
import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import parse_qsl

from docpeek.fetching.hosts import Credentials
from docpeek.indexing.url_secrets import (
    HASH,
    LONG_WORD,
    REMOVED,
    is_generated,
    is_secret,
    is_token,
    secrets_in_urls,
    without_url_secrets,
)
from docpeek.model import urls

# These fields hold docpeek's own words and numbers, which a secret could match only by chance.
_OWN_FIELDS = {"processor", "model", "flaws", "vectors", "separators", "roles", "role"}
_KEY_LENGTH = 16  # a token is recognised elsewhere by this many of its first characters
# What markup, a URL or an anchor may put between a secret's characters, or in place of a sign.
_GAP = r"(?:%(?:25)?[\da-f]{2}|&#?\w{2,7};|[\W_]){0,4}?"


class Scrubber:
    """Removes credentials from plain data: the user's own, and any that a URL in it carries."""

    def __init__(self, secrets: Iterable[str], everything: Iterable[Any]) -> None:
        """Prepare to remove the user's `secrets`, and the tokens in the URLs of `everything`.

        That is all the data, since a token in one page's link may recur on another page.
        """
        self._pattern = _pattern_of(secrets)
        words = {word for text in _strings_in(everything) for word in secrets_in_urls(text)}
        # Numbered, so that pages whose paths differ only in such a word stay apart.
        self._words = {
            word[:_KEY_LENGTH]: f"{REMOVED}{at}" for at, word in enumerate(sorted(words), 1)
        }

    def scrubbed(self, data: Any) -> Any:
        """Return a copy of some JSON data with `REMOVED` in place of each credential."""
        if isinstance(data, str):
            return self._scrubbed_text(data)
        if isinstance(data, dict):
            return {k: v if k in _OWN_FIELDS else self.scrubbed(v) for k, v in data.items()}
        if isinstance(data, list):
            return list(map(self.scrubbed, data))
        return data

    def _scrubbed_text(self, text: str) -> str:
        if self._pattern:  # units are ranges of lines, so line breaks stay
            text = self._pattern.sub(lambda found: REMOVED + "\n" * found[0].count("\n"), text)
        text = without_url_secrets(text)
        if self._words:
            text = LONG_WORD.sub(self._scrubbed_word, text)
        return text

    def _scrubbed_word(self, found: re.Match[str]) -> str:
        """Return a long word, or its replacement if a known token is anywhere inside it.

        A heading's anchor runs a token together with the words around it.
        """
        word = found[0].lower()
        pieces = (word[at : at + _KEY_LENGTH] for at in range(len(word) - _KEY_LENGTH + 1))
        return next(filter(None, map(self._words.get, pieces)), found[0])


def repeated_secrets(secrets: Iterable[str], data: Iterable[Any]) -> list[str]:
    """Return the secrets that plain data holds, spelt as they are there."""
    if not (pattern := _pattern_of(secrets)):
        return []
    return sorted({found for text in _strings_in(data) for found in pattern.findall(text)})


def _strings_in(items: Iterable[Any]) -> Iterator[str]:
    """Yield the strings in some plain data, at any depth, except those of docpeek's own fields."""
    for item in items:
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict):
            yield from _strings_in(v for k, v in item.items() if k not in _OWN_FIELDS)
        elif isinstance(item, list | tuple):
            yield from _strings_in(item)


def own_secrets(root: str, credentials: Credentials) -> set[str]:
    """Return this user's credentials that a site may repeat, unless they pass for its own words."""
    logins = {credentials.personal_login(root), *credentials.logins.values()}
    passwords, names = set(), set()
    for host, header, value in credentials.headers_in_settings():
        # Another site's header is hardly ever repeated here, so a plain value is the site's word.
        is_own = host == credentials.name_in_settings(root) and is_secret(header, value, "own")
        # A header may be `Bearer TOKEN`, `Basic BASE64` or `name=TOKEN; other=TOKEN`.
        parts = {value, *re.findall(r"[^\s;,=\"]+(?==*\"?(?:[;,]|$))", value)}
        passwords |= {
            each
            for each in parts
            if is_own or is_generated(each) or is_secret(header, each, "text")
        }
        with contextlib.suppress(ValueError):
            if value.startswith("Basic ") or value in passwords:
                logins.add(base64.b64decode(value.removeprefix("Basic "), validate=True).decode())
    for login in filter(None, logins):
        user, _, password = login.partition(":")
        passwords |= {f"{user}:{password}", password} if password else {user}
        names.add(user)
    for url in credentials.given_urls:
        # The parameters of the query and of the fragment
        query = re.sub(r"^[^?#]*", "", url).replace("#", "&").lstrip("?")
        for name, value in parse_qsl(query.replace("+", "%2B"), keep_blank_values=True):
            if "?" in url and not value:  # a token may be the whole query
                name, value = "", name
            if is_secret(name, value, "own"):
                passwords.add(value)
    if urls.is_remote(root):
        passwords |= {each for each in root.split("/")[3:] if is_token(HASH.sub("", each))}
    # To replace a plain word would garble the text, and show by its place what the word was.
    found = {each for each in passwords if len(each) >= (8 if each.isalpha() else 4)}
    found |= {each for each in names if len(each) >= (12 if each.strip("_").isalpha() else 4)}
    return {each for each in found if each not in (urls.origin(root) if is_token(each) else root)}


def _pattern_of(secrets: Iterable[str]) -> re.Pattern[str] | None:
    """Return a pattern for the secrets in any case, escaped, percent-encoded, in base64 or hex."""
    forms = {form for secret in secrets for form in (secret, *_encodings(secret))}
    longest_first = sorted(forms, key=len, reverse=True)
    return re.compile("|".join(map(_spellings, longest_first)), re.I) if forms else None


def _encodings(secret: str) -> Iterator[str]:
    """Yield a secret in hexadecimal, and the stretches of base64 that would reveal it."""
    data = secret.encode(errors="replace")
    if len(data) >= 6:  # a shorter one would be found by chance
        yield data.hex()
        # Inside a longer text, base64 depends on the offset, and at the edges on the neighbours.
        for offset, skipped in enumerate((0, 2, 3)):
            end = (offset + len(data)) * 4 // 3
            if end - skipped >= 8:
                yield base64.b64encode(bytes(offset) + data).decode()[skipped:end]


def _spellings(secret: str) -> str:
    """Return a pattern for a secret whose characters may be escaped.

    A short one counts only as a whole word. A long one may have markup between its characters.
    """
    exact = "".join(map(_spellings_of_character, secret))
    if len(secret) < 8:
        return rf"(?<![^\W_]){exact}(?![^\W_])"
    letters = [_spellings_of_character(each) for each in secret if each.isalnum()]
    is_word = secret.isalpha() and secret[1:].islower()
    return f"{exact}|{_GAP.join(letters)}" if len(letters) >= 16 and not is_word else exact


def _spellings_of_character(character: str) -> str:
    """Return a pattern for a character as itself, percent-encoded, as an HTML entity or escaped."""
    code = ord(character)
    percent = "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="replace"))
    forms = [re.escape(character), percent, f"&#{code};", f"&#x{code:x};"]
    if not character.isalnum():  # an anchor or URL-safe base64 has another sign in its place
        forms += [rf"\\{re.escape(character)}", rf"\\u{code:04x}", r"&\w{2,6};", r"\\?[-_+]"]
    return f"(?:{'|'.join(forms)})"
