"""Finding credentials in a site's text: the user's own, and those that any URL carries."""

import base64
import contextlib
import re
from collections.abc import Iterable, Iterator
from urllib.parse import parse_qsl, unquote

from docpeek.fetching.credentials import Credentials
from docpeek.model import urls

REMOVED = "REMOVED"  # it can stand in a path or an anchor too

# What no author would write: a long run of letters and digits, or a UUID.
RANDOM_WORD = re.compile(
    r"(?ai)(?<![a-z\d])(?:(?=[a-z]*+\d)(?=\d*+[a-z])[a-z\d]{16,}+"
    r"|[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12})"
)
# The names of a URL's parameters: those of credentials, those that may be, and those that are not.
_SECRET_NAME = re.compile(
    r"(?i).*(token(?!i[sz])|secret|passw|credential|signature|session|auth(?!or(?!i[sz]))|jwt|hmac"
    r"|(api|access|private|subscription).?(key|id)).*|(.*[._-])?(sig|pass|pwd|pw|sid|otp)"
)
_DOUBTFUL_NAME = re.compile(r"(?i).*(key|code|ticket|policy|key.pair.id)")
_PLAIN_NAME = re.compile(
    r"(?i)utm_.*|.*(version|lang|hash|checksum)|sha\d*|md5|id|v|h|q|query|search|highlight|list"
    r"|ref|rev|commit|gist|page|tab|view|topic|title"
)
# A URL inside another's parameter has its own signs percent-encoded.
_PARAMETER = re.compile(
    r"(?i)(?P<start>(?:&amp;|[?&#]|;(?=jsessionid)|%(?:25)?(?:26|3F))"
    r"(?P<name>[\w.\\-]{1,60}+)(?:=|%(?:25)?3D))"
    r"(?P<value>(?:(?!%(?:25)?(?:26|3F))[^\s&#?\"'`<>()\[\]|])+(?<![.,;:*\\]))"
)
_LOGIN = re.compile(r"(?<=://)[^\s/?#\"'`<>]{1,2000}(?=@)")
_PLACEHOLDER = re.compile(r"[\s${}()*]|^[A-Z_-]+$|(?i:^\D*(pass|secret|token|key|your|xxx)\D*$)")
# What markup, a URL or an anchor may put between a secret's characters, or in place of a sign.
_GAP = r"(?:%(?:25)?[\da-f]{2}|&#?\w{2,7};|[\W_]){0,4}?"


def without_url_secrets(text: str, *, is_link: bool = False) -> str:
    """Replace the logins and the tokens in a text's URLs.

    Outside a link, an example such as `?token=YOUR_TOKEN` or `user:password@` stays.
    """

    def parameter(found: re.Match[str]) -> str:
        return found["start"] + REMOVED if _is_secret_parameter(found, is_link) else found[0]

    if "@" in text:
        text = _LOGIN.sub(lambda found: REMOVED if _is_real_login(found[0]) else found[0], text)
    return _PARAMETER.sub(parameter, text) if "=" in text or "%" in text else text


def secrets_in_urls(text: str) -> set[str]:
    """Return the random words that the URLs of a text have as credentials, in lower case."""
    values = [one["value"] for one in _PARAMETER.finditer(text) if _is_secret_parameter(one, False)]
    values += _LOGIN.findall(text)
    return {word.lower() for value in values for word in RANDOM_WORD.findall(unquote(value))}


def _is_secret_parameter(found: re.Match[str], is_link: bool) -> bool:
    name, value = (unquote(found[part]).replace("\\", "") for part in ("name", "value"))
    is_real = not _PLACEHOLDER.search(value) and ":/" not in value
    if _SECRET_NAME.fullmatch(name):
        return is_link or (is_real and (_is_mixed(value, 8) or len(value) >= 16))
    if _DOUBTFUL_NAME.fullmatch(name):
        return is_real and _is_mixed(value, 8)
    # An identifier may be long and have a number in it, but seldom has two.
    is_token = _is_random(value) and len(re.findall(r"\d+", value)) > 1
    return is_real and is_token and not _PLAIN_NAME.fullmatch(name)


def _is_real_login(login: str) -> bool:
    user, _, password = unquote(login).partition(":")
    is_example = password == user or _PLACEHOLDER.search(password)
    return _is_random(login) or (not is_example and (len(password) >= 8 or _is_mixed(password, 6)))


def own_secrets(root: str, credentials: Credentials) -> set[str]:
    """Return this user's credentials that a site may repeat, unless they pass for its own words."""
    logins = {credentials.personal_login(root), *credentials.logins.values()}
    passwords, names = set(), set()
    for value in credentials.values_in_settings():
        # A header may be `Bearer TOKEN`, `Basic BASE64` or `name=TOKEN; other=TOKEN`.
        passwords |= {value, *re.findall(r"[^\s;,=\"]+(?==*\"?(?:[;,]|$))", value)}
        with contextlib.suppress(ValueError):
            logins.add(base64.b64decode(value.removeprefix("Basic "), validate=True).decode())
    for login in filter(None, logins):
        user, _, password = login.partition(":")
        passwords |= {f"{user}:{password}", password} if password else {user}
        names.add(user)
    for url in credentials.given_urls:
        query = re.sub(r"^[^?#]*", "", url).replace("#", "&").lstrip("?")
        for name, value in parse_qsl(query.replace("+", "%2B"), keep_blank_values=True):
            if _SECRET_NAME.fullmatch(name):
                passwords.add(value)
            elif not _PLAIN_NAME.fullmatch(name):
                word = value or name * ("?" in url)  # a token may be the whole query
                names.update([word] if _is_mixed(word, 8) or len(word) >= 16 else [])
    # To replace a plain word would garble the text, and show by its place what the word was.
    found = {each for each in passwords if len(each) >= (8 if each.isalpha() else 4)}
    found |= {each for each in names if len(each) >= (12 if each.strip("_").isalpha() else 4)}
    return {each for each in found if each not in (urls.origin(root) if _is_random(each) else root)}


def pattern_of(secrets: Iterable[str]) -> re.Pattern[str] | None:
    """Return a pattern for the secrets in any case, escaped, percent-encoded, in base64 or hex."""
    forms = {form for secret in secrets for form in (secret, *_encodings(secret))}
    longest_first = sorted(forms, key=len, reverse=True)
    return re.compile("|".join(map(_spellings, longest_first)), re.I) if forms else None


def _encodings(secret: str) -> Iterator[str]:
    data = secret.encode(errors="replace")
    if len(data) >= 6:  # a shorter one would be found by chance
        yield data.hex()
        # Inside a longer text, base64 depends on the offset, and at the edges on the neighbours.
        for offset, skipped in enumerate((0, 2, 3)):
            end = (offset + len(data)) * 4 // 3
            if end - skipped >= 8:
                yield base64.b64encode(bytes(offset) + data).decode()[skipped:end]


def _spellings(secret: str) -> str:
    exact = "".join(map(_spellings_of_character, secret))
    if len(secret) < 8:
        return rf"(?<![^\W_]){exact}(?![^\W_])"
    letters = [_spellings_of_character(each) for each in secret if each.isalnum()]
    is_word = secret.isalpha() and secret[1:].islower()
    return f"{exact}|{_GAP.join(letters)}" if len(letters) >= 16 and not is_word else exact


def _spellings_of_character(character: str) -> str:
    code = ord(character)
    percent = "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="replace"))
    forms = [re.escape(character), percent, f"&#{code};", f"&#x{code:x};"]
    if not character.isalnum():  # an anchor or URL-safe base64 has another sign in its place
        forms += [rf"\\{re.escape(character)}", rf"\\u{code:04x}", r"&\w{2,6};", r"\\?[-_+]"]
    return f"(?:{'|'.join(forms)})"


def _is_mixed(value: str, least: int) -> bool:
    return len(value) >= least and any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _is_random(value: str) -> bool:
    return bool(RANDOM_WORD.search(value))
