"""Finding credentials in a site's text: the user's own, and those that any URL carries."""

import base64
import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import Literal
from urllib.parse import parse_qsl, unquote

from docpeek.fetching.credentials import Credentials
from docpeek.model import urls

REMOVED = "REMOVED"  # it can stand in a path or an anchor too

_UUID = r"[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}"
LONG_WORD = re.compile(rf"(?ai)(?<![a-z\d])(?:[a-z\d]{{16,}}+|{_UUID})")
_HASH = re.compile(rf"(?i)(?<![a-z\d])(?:[a-f\d]{{16,}}|{_UUID})(?![a-z\d])")

# A name's last word says what its value is: `auth_token` is a credential, `token_type` is not.
_SECRET_NAME = re.compile(
    r"(?i)(.*(token|secret|pass(w(or)?d|phrase)(.?confirm\w*)?|credentials?|signature|jwt|hmac"
    r"|authorization|cookie|session.?id|(api|access|private|secret|subscription).?(key|id|key.?id))"
    r"|(.*[\W_])?(sig|pass|pwd|pw|otp))[\W\d]*"
)
_DOUBTFUL_NAME = re.compile(
    r"(?i).*(key|code|ticket|policy|key.pair.id|session|auth|sessid|appid|(\b|_)sid)[\W\d]*"
)
_HINTING_NAME = re.compile(r"(?i)token|secret|passw|credential|session|auth(?!or)|access|^[kt]$")
_PLAIN_NAME = re.compile(
    r"(?i)utm_.*|.*(version|lang|hash|checksum)|sha\d*|md5|id|v|h|q|query|search|highlight|list"
    r"|ref|rev|commit|gist|page|tabs?|view|topic|title|heading"
)
# A URL inside another's parameter has its own signs percent-encoded.
_SEPARATOR = r"(?:&amp;|[?&#]|;(?=[\w.-]{1,60}=)|%(?:25)?(?:26|3F))"
_PARAMETER = re.compile(
    rf"(?i)(?P<start>{_SEPARATOR}(?P<name>(?:[\w.\\\[\]-]|%(?:25)?5[BD]){{1,60}}+)"
    r"(?:=(?!=)|%(?:25)?3D))"
    rf"(?P<value>(?:\([\w$*%!-]{{0,50}}+\)|(?!{_SEPARATOR})[^\s\"'`<>)\[\]|])+(?<![.,;:*\\(]))"
)
# A password may be written with a raw `/`, `?` or `#`. What then looks like a port is one.
_LOGIN = re.compile(
    r"(?i)(?<=://)((?:(?!\]\()[^\s/?#\"'`<>]){1,2000}"
    r"|[\w.%-]{0,200}+:(?![\d\W]{0,20}[/?#]|[^/\s]{0,20}port)[^\s\"'`<>@\[\]]{1,200}+)@"
)
_WEB_PATH = re.compile(r"https?://[\w/.:@%~=+\\-]{1,500}(?<![.:])")
# A path that ends where services put a token. A repository named `hooks` has commits, not tokens.
_PLACE_OF_TOKEN = re.compile(
    r"(?i)/((t|tokens?|key|secret|auth)/|bot\d+:)[^/]+$"
    r"|[/.](web)?hook(s|b2)?[/.](?!.*/[a-f\d]{40}$)"
)
_PLACEHOLDER = re.compile(
    r"^[#%]?[{(<\[]\D*\d?[})>\]]s?$|^\$(\(|([A-Z\d_]+|[A-Za-z_:]+)$)|^%\w+%$|\$\{|\*{3}|\.{3}|…"
    r"|^\W*$|^[A-Z_-]+$|(?i:^\D*(pass|secret|token|key|your|xxx)\D*$)"
)
# A short word or number, a media type or a client's name.
_SETTING = re.compile(r"[\w.,;= -]{0,15}$|[\w*-]+/[\w*.+-]+($|[,; ])")
# What markup, a URL or an anchor may put between a secret's characters, or in place of a sign.
_GAP = r"(?:%(?:25)?[\da-f]{2}|&#?\w{2,7};|[\W_]){0,4}?"

# Where a value was found: in text, which may be an example, in a link, or in what the user gave.
_Source = Literal["text", "link", "own"]


def without_url_secrets(text: str, *, is_link: bool = False) -> str:
    """Replace the logins and the tokens in a text's URLs.

    Outside a link, an example such as `?token=YOUR_TOKEN` or `user:password@` stays.
    """

    def login(found: re.Match[str]) -> str:
        if is_link:
            return ""
        return f"{REMOVED}@" if _is_real_login(found[1]) else found[0]

    def path(found: re.Match[str]) -> str:
        tokens = _tokens_in_path(found[0])
        return "/".join(REMOVED if each in tokens else each for each in found[0].split("/"))

    def parameter(found: re.Match[str]) -> str:
        is_secret = _is_secret_parameter(found, "link" if is_link else "text")
        return found["start"] + REMOVED if is_secret else found[0]

    if "://" in text:
        text = _WEB_PATH.sub(path, _LOGIN.sub(login, text))
    return _PARAMETER.sub(parameter, text) if "=" in text or "%" in text else text


def secrets_in_urls(text: str) -> set[str]:
    """Return the random words that the URLs of a text have as credentials, in lower case."""
    values = [
        one["value"] for one in _PARAMETER.finditer(text) if _is_secret_parameter(one, "text")
    ]
    values += filter(_is_real_login, _LOGIN.findall(text))
    values += (token for url in _WEB_PATH.findall(text) for token in _tokens_in_path(url))
    words = (word for value in values for word in LONG_WORD.findall(unquote(value)))
    return {word.lower() for word in words if _is_generated(word)}


def _tokens_in_path(url: str) -> list[str]:
    parts = url.split("/")
    return [
        part
        for end, part in enumerate(parts[3:], 4)
        if len(part) >= 16 and _PLACE_OF_TOKEN.search("/".join(parts[:end])) and _is_token(part)
    ]


def _is_secret_parameter(found: re.Match[str], source: _Source) -> bool:
    # A semicolon ends a statement too, so it counts only within a URL.
    before = found.string[max(0, found.start() - 500) : found.start()]
    if found[0][0] == ";" and not re.search(r"(://|jdbc:|\?\w+=|\]\()\S*\Z", before):
        return False
    name, value = (unquote(found[part][:300]).replace("\\", "") for part in ("name", "value"))
    return _is_secret(name, value, source)


def _is_secret(name: str, value: str, source: _Source) -> bool:
    """Return whether the value of a URL's parameter, or of a header, is a credential."""
    if value.lower() in ("", "0", "1", "true", "false") or _PLAIN_NAME.fullmatch(name):
        return False
    if _SECRET_NAME.fullmatch(name):
        return source != "text" or _is_token(value) or (len(value) > 7 and _is_password(value, 12))
    is_doubtful, is_hinted = _DOUBTFUL_NAME.fullmatch(name), _HINTING_NAME.search(name)
    if source == "own":
        return bool(is_doubtful or is_hinted or _is_generated(value) or not _SETTING.match(value))
    if is_doubtful and _is_generated(value) and _is_password(value, 8):
        return True
    if not (is_doubtful or is_hinted):  # then hexadecimal is a commit's or a record's ID
        value = "" if name.lower().endswith("id") else _HASH.sub("", value)
    return ":/" not in value and _is_token(value)


def _is_real_login(login: str) -> bool:
    user, _, password = unquote(login).replace("\\", "").partition(":")
    is_name = (
        len(user) < 20 or re.fullmatch(r"[a-z._-]+\d*|.+@.+", user) or _PLACEHOLDER.search(user)
    )
    is_real = password != user and _is_password(password, 8)
    return is_real or not is_name or _is_token(user) or _is_token(password)


def own_secrets(root: str, credentials: Credentials) -> set[str]:
    """Return this user's credentials that a site may repeat, unless they pass for its own words."""
    logins = {credentials.personal_login(root), *credentials.logins.values()}
    passwords, names = set(), set()
    for host, header, value in credentials.headers_in_settings():
        # Another site's header is hardly ever repeated here, so a plain value is the site's word.
        is_own = host == credentials.name_in_settings(root) and _is_secret(header, value, "own")
        # A header may be `Bearer TOKEN`, `Basic BASE64` or `name=TOKEN; other=TOKEN`.
        parts = {value, *re.findall(r"[^\s;,=\"]+(?==*\"?(?:[;,]|$))", value)}
        passwords |= {
            each
            for each in parts
            if is_own or _is_generated(each) or _is_secret(header, each, "text")
        }
        with contextlib.suppress(ValueError):
            if value.startswith("Basic ") or value in passwords:
                logins.add(base64.b64decode(value.removeprefix("Basic "), validate=True).decode())
    for login in filter(None, logins):
        user, _, password = login.partition(":")
        passwords |= {f"{user}:{password}", password} if password else {user}
        names.add(user)
    for url in credentials.given_urls:
        query = re.sub(r"^[^?#]*", "", url).replace("#", "&").lstrip("?")
        for name, value in parse_qsl(query.replace("+", "%2B"), keep_blank_values=True):
            if "?" in url and not value:  # a token may be the whole query
                name, value = "", name
            if _is_secret(name, value, "own"):
                passwords.add(value)
    if urls.is_remote(root):
        passwords |= {each for each in root.split("/")[3:] if _is_token(_HASH.sub("", each))}
    # To replace a plain word would garble the text, and show by its place what the word was.
    found = {each for each in passwords if len(each) >= (8 if each.isalpha() else 4)}
    found |= {each for each in names if len(each) >= (12 if each.strip("_").isalpha() else 4)}
    return {each for each in found if each not in (urls.origin(root) if _is_token(each) else root)}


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


def _is_password(value: str, least: int) -> bool:
    """Return whether a value is no example: it has `least` characters, or fewer with a digit."""
    is_long = len(value) >= least or _is_mixed(value, 6)
    return is_long and ":/" not in value and not _PLACEHOLDER.search(value)


def _is_generated(value: str) -> bool:
    """Return whether a value is a token, or has a word of eight letters and digits."""
    return _is_token(value) or any(_is_mixed(word, 8) for word in re.split(r"[\W_]", value))


def _is_token(value: str) -> bool:
    """Return whether a value is long and random. An identifier has one number, and few capitals."""
    return any(re.search(r"\d\D+\d", word) for word in LONG_WORD.findall(value)) or any(
        len(re.findall("[a-z][A-Z]", run)) >= 3 and sum(map(str.isupper, run)) > len(run) / 4
        for run in re.findall(r"[\w-]{20,}", value)
    )
