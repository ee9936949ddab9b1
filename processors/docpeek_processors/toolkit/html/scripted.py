"""Doing to a page what two common scripts would do in a browser. No script is run."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek.plugin import checkpoint

# React sends late content in a hidden element, and then a call that names it and its place.
_SWAP = re.compile(r'\$R(?:[CR]\("([^"]+)", *"([^"]+)"|S\("([^"]+)", *"([^"]+)")')
_MASKED_LINK = "/cdn-cgi/l/email-protection#"


def finish(tree: LexborHTMLParser, html: str) -> None:
    if "$R" in html:
        _swap_in_streamed(tree, html)
    if "email-protection" in html or "data-cfemail" in html:
        _unmask_addresses(tree)


def _swap_in_streamed(tree: LexborHTMLParser, html: str) -> None:
    places = {late or segment: slot or gap for slot, late, segment, gap in _SWAP.findall(html)}
    nodes = {node.id: node for node in tree.css("[id]")}
    # Content is copied, and may itself hold the place of later content, so the last goes first.
    for name, content in reversed(nodes.items()):
        checkpoint()
        if name in places and (slot := nodes.get(places[name])) and slot.tag == "template":
            _remove_fallback(slot)
            for child in list(content.iter(include_text=True)):
                slot.insert_before(child)
            content.decompose(recursive=False)


def _remove_fallback(slot: LexborNode) -> None:
    """What stands in meanwhile lies between comments, which nest."""
    depth = int(slot.prev is not None and slot.prev.html == "<!--$?-->")
    while depth and (node := slot.next) is not None:
        mark = (node.html or "") if node.tag == "-comment" else ""
        depth += mark.startswith("<!--$") - (mark == "<!--/$-->")
        node.decompose(recursive=False)


def _unmask_addresses(tree: LexborHTMLParser) -> None:
    """Cloudflare masks whatever looks like an e-mail address, even `package@1.2.3`."""
    for link in tree.css(f'a[href*="{_MASKED_LINK}"]'):
        if address := _unmasked((link.attrs["href"] or "").partition(_MASKED_LINK)[2]):
            link.attrs["href"] = f"mailto:{address}"
    for node in reversed(tree.css("[data-cfemail]")):
        if address := _unmasked(node.attrs["data-cfemail"] or ""):
            node.replace_with(address)


def _unmasked(digits: str) -> str:
    """The first byte is the key of the others."""
    if not re.fullmatch("(?:[0-9a-fA-F]{2})+", digits):
        return ""
    key, *masked = bytes.fromhex(digits)
    return bytes(byte ^ key for byte in masked).decode(errors="replace")
