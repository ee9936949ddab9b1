"""Recognising the credentials in URLs by their names and their look, and making links safe."""

import re
from typing import Literal
from urllib.parse import unquote

from docpeek.model import markdown, urls
from docpeek.model.memo import lazy_pattern

REMOVED = "REMOVED"  # takes a credential's place. It can stand in a path or an anchor too

_NEVER_LINKED = ("file:", "javascript:", "data:")
# A line that has none of these has no link that needs a closer look.
_MAYBE_UNSAFE = lazy_pattern(r"(?i)[?@=]|file:|javascript:|data:")

_UUID = r"[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}"
# What may be a token: a UUID, or at least 16 letters and digits
LONG_WORD = lazy_pattern(rf"(?ai)(?<![a-z\d])(?:[a-z\d]{{16,}}+|{_UUID})")
# What may be a commit's or a record's ID: a UUID, or at least 16 hexadecimal digits
HASH = lazy_pattern(rf"(?i)(?<![a-z\d])(?:[a-f\d]{{16,}}|{_UUID})(?![a-z\d])")

# A name's last word says what its value is: `auth_token` is a credential, `token_type` is not.
_SECRET_NAME = lazy_pattern(
    r"(?i)(.*(token|secret|pass(w(or)?d|phrase)(.?confirm\w*)?|credentials?|signature|jwt|hmac"
    r"|authorization|cookie|session.?id|(api|access|private|secret|subscription).?(key|id|key.?id))"
    r"|(.*[\W_])?(sig|pass|pwd|pw|otp))[\W\d]*"
)
# Names that hold a credential only sometimes, such as `key`, `code` and `sid`
_DOUBTFUL_NAME = lazy_pattern(
    r"(?i).*(key|code|ticket|policy|key.pair.id|session|auth|sessid|appid|(\b|_)sid)[\W\d]*"
)
# Names that have a telling word anywhere, such as `token_v2`, and the bare `k` and `t`
_HINTING_NAME = lazy_pattern(r"(?i)token|secret|passw|credential|session|auth(?!or)|access|^[kt]$")
# Names that never hold a credential, however random their value, such as `utm_source` or `commit`
_PLAIN_NAME = lazy_pattern(
    r"(?i)utm_.*|.*(version|lang|hash|checksum)|sha\d*|md5|id|v|h|q|query|search|highlight|list"
    r"|ref|rev|commit|gist|page|tabs?|view|topic|title|heading"
)
# What comes before a parameter. A URL inside another's parameter has its signs percent-encoded.
_SEPARATOR = r"(?:&amp;|[?&#]|;(?=[\w.-]{1,60}=)|%(?:25)?(?:26|3F))"
# A URL's parameter: in `?token=abc`, `start` is `?token=`, `name` is `token`, `value` is `abc`
_PARAMETER = lazy_pattern(
    rf"(?i)(?P<start>{_SEPARATOR}(?P<name>(?:[\w.\\\[\]-]|%(?:25)?5[BD]){{1,60}}+)"
    r"(?:=(?!=)|%(?:25)?3D))"
    rf"(?P<value>(?:\([\w$*%!-]{{0,50}}+\)|(?!{_SEPARATOR})[^\s\"'`<>)\[\]|])+(?<![.,;:*\\(]))"
)
# The `user:password` in `https://user:password@host`. A password may be written with a raw `/`,
# `?` or `#`, but what then looks like a port, as in `host:8080/a@b`, is taken for one.
_LOGIN = lazy_pattern(
    r"(?i)(?<=://)((?:(?!\]\()[^\s/?#\"'`<>]){1,2000}"
    r"|[\w.%-]{0,200}+:(?![\d\W]{0,20}[/?#]|[^/\s]{0,20}port)[^\s\"'`<>@\[\]]{1,200}+)@"
)
# A web address up to its query
_WEB_PATH = lazy_pattern(r"https?://[\w/.:@%~=+\\-]{1,500}(?<![.:])")
# A path that ends where services put a token, as in `/token/X`, `/bot123:X` or `/webhooks/1/X`.
# A repository named `hooks` has commits there, not tokens.
_PLACE_OF_TOKEN = lazy_pattern(
    r"(?i)/((t|tokens?|key|secret|auth)/|bot\d+:)[^/]+$"
    r"|[/.](web)?hook(s|b2)?[/.](?!.*/[a-f\d]{40}$)"
)
# What examples put in place of a credential: `<token>`, `$TOKEN`, `%KEY%`, `***`, `YOUR_KEY`
_PLACEHOLDER = lazy_pattern(
    r"^[#%]?[{(<\[]\D*\d?[})>\]]s?$|^\$(\(|([A-Z\d_]+|[A-Za-z_:]+)$)|^%\w+%$|\$\{|\*{3}|\.{3}|…"
    r"|^\W*$|^[A-Z_-]+$|(?i:^\D*(pass|secret|token|key|your|xxx)\D*$)"
)
# A header's value that is a mere setting: a short word or number, `text/html` or `client/1.2`
_SETTING = lazy_pattern(r"[\w.,;= -]{0,15}$|[\w*-]+/[\w*.+-]+($|[,; ])")

# Where a value was found: in text, which may be an example, in a link, or in what the user gave.
_Origin = Literal["text", "link", "own"]


def safe_url(url: str, root: str) -> str | None:
    """Return a link without its login and tokens, and the site's own without any query.

    None for a link to a file outside the root.
    """
    is_inside = urls.is_local(root) and urls.is_local(url) and urls.relative(root, url) is not None
    if url.lstrip().lower().startswith(_NEVER_LINKED) and not is_inside:
        return None
    url = without_url_secrets(url, is_link=True)
    address, mark, anchor = url.partition("#")
    plain = address.partition("?")[0]
    is_own = urls.is_local(url) or urls.relative(urls.origin(root), plain) is not None
    return plain + mark + anchor if is_own else url


def with_safe_links(text: str, root: str) -> str:
    """Return Markdown with each link outside code blocks replaced by its `safe_url`."""

    def safe(line: str) -> str:
        if "](" not in line or not _MAYBE_UNSAFE.search(line):
            return line
        if all(safe_url(url, root) == url for _, url in markdown.links(line)):
            return line
        # A bare URL is its own label.
        for label, url in markdown.links(line):
            if url in (label, markdown.plain_line(label)) and safe_url(url, root) != url:
                line = line.replace(f"[{label}]", f"[{safe_url(url, root) or REMOVED}]")
        return markdown.relink(line, lambda url: safe_url(url, root))

    if "](" not in text:
        return text
    lines = text.split("\n")
    fenced = zip(lines, markdown.fences(lines), strict=True)
    return "\n".join(line if fence else safe(line) for line, fence in fenced)


def without_url_secrets(text: str, *, is_link: bool = False) -> str:
    """Return a text with the logins and the tokens of its URLs replaced.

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
        is_secret_value = _is_secret_parameter(found, "link" if is_link else "text")
        return found["start"] + REMOVED if is_secret_value else found[0]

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
    return {word.lower() for word in words if is_generated(word)}


def _tokens_in_path(url: str) -> list[str]:
    """Return the segments of a URL's path that are tokens, by their place and their look."""
    parts = url.split("/")
    return [
        part
        for end, part in enumerate(parts[3:], 4)
        if len(part) >= 16 and _PLACE_OF_TOKEN.search("/".join(parts[:end])) and is_token(part)
    ]


def _is_secret_parameter(found: re.Match[str], source: _Origin) -> bool:
    """Return whether a match of `_PARAMETER` is a URL's parameter that holds a credential."""
    # A semicolon ends a statement too, so it counts only within a URL.
    before = found.string[max(0, found.start() - 500) : found.start()]
    if found[0][0] == ";" and not re.search(r"(://|jdbc:|\?\w+=|\]\()\S*\Z", before):
        return False
    name, value = (unquote(found[part][:300]).replace("\\", "") for part in ("name", "value"))
    return is_secret(name, value, source)


def is_secret(name: str, value: str, source: _Origin) -> bool:
    """Return whether the value of a URL's parameter, or of a header, is a credential."""
    if value.lower() in ("", "0", "1", "true", "false") or _PLAIN_NAME.fullmatch(name):
        return False
    if _SECRET_NAME.fullmatch(name):
        return source != "text" or is_token(value) or (len(value) > 7 and _is_password(value, 12))
    is_doubtful, is_hinted = _DOUBTFUL_NAME.fullmatch(name), _HINTING_NAME.search(name)
    if source == "own":
        return bool(is_doubtful or is_hinted or is_generated(value) or not _SETTING.match(value))
    if is_doubtful and is_generated(value) and _is_password(value, 8):
        return True
    if not (is_doubtful or is_hinted):  # then hexadecimal is a commit's or a record's ID
        value = "" if name.lower().endswith("id") else HASH.sub("", value)
    return ":/" not in value and is_token(value)


def _is_real_login(login: str) -> bool:
    """Return whether a URL's `user:password` is a credential, and no example."""
    user, _, password = unquote(login).replace("\\", "").partition(":")
    # A user's name is short, or is like `jane.doe42` or an e-mail address. Any other is a token.
    is_name = (
        len(user) < 20 or re.fullmatch(r"[a-z._-]+\d*|.+@.+", user) or _PLACEHOLDER.search(user)
    )
    is_real = password != user and _is_password(password, 8)
    return is_real or not is_name or is_token(user) or is_token(password)


def _is_mixed(value: str, least: int) -> bool:
    """Return whether a value has `least` characters or more, with both a digit and a letter."""
    return len(value) >= least and any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _is_password(value: str, least: int) -> bool:
    """Return whether a value is no example: it has `least` characters, or fewer with a digit."""
    is_long = len(value) >= least or _is_mixed(value, 6)
    return is_long and ":/" not in value and not _PLACEHOLDER.search(value)


def is_generated(value: str) -> bool:
    """Return whether a value is a token, or has a word of eight letters and digits."""
    return is_token(value) or any(_is_mixed(word, 8) for word in re.split(r"[\W_]", value))


def is_token(value: str) -> bool:
    """Return whether a value is long and random. An identifier has one number, and few capitals."""
    return any(re.search(r"\d\D+\d", word) for word in LONG_WORD.findall(value)) or any(
        len(re.findall("[a-z][A-Z]", run)) >= 3 and sum(map(str.isupper, run)) > len(run) / 4
        for run in re.findall(r"[\w-]{20,}", value)
    )
