"""Pages that do nothing but send a browser elsewhere."""

import re
from html import unescape

from docpeek.fetching.download import Download

_SIZE_MAX = 8192
_WORDS_MAX = 30
_REFRESH = re.compile(
    r"""(?i)<meta(?=[^>]*http-equiv=["']?refresh)"""
    r"""[^>]*content=["']?\s*[\d.]+\s*[;,]\s*(?:url\s*=\s*)?'?([^"'>]+)"""
)
_WITHOUT_SCRIPTS = re.compile(r"(?is)<noscript.*?</noscript>")
_LONE_JUMP = re.compile(
    r"""(?i)<script[^>]*>\s*(?:\w+\.)?location(?:\.(?:replace|assign)\(|(?:\.href)?\s*=)"""
    r"""\s*["']([^"'<>]+)["'](?:\s*\+\s*(?:\w+\.)?location\.(?:search|hash))*[\s);]*</script>"""
)


def redirect_target(download: Download) -> str | None:
    """Where such a page leads. A full page that merely reloads itself is not one."""
    if len(download.body) >= _SIZE_MAX or not download.is_html:
        return None
    html = download.body.decode(errors="replace")
    seen = _WITHOUT_SCRIPTS.sub("", html)
    if not (found := _REFRESH.search(seen)) and "location" in seen and _is_slight(seen):
        found = _LONE_JUMP.search(seen)
        # In `noscript`, it is for every browser only if a script has the same target.
        if (fallback := _REFRESH.search(html)) and fallback[1].strip() in seen:
            found = fallback
    return unescape(found[1]).strip() if found else None


def _is_slight(html: str) -> bool:
    return len(re.sub(r"(?is)<(script|style).*?</\1>|<[^<>]*>", " ", html).split()) < _WORDS_MAX
