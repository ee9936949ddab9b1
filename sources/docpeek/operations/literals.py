"""Finds the symbols whose code holds an identifier or a literal that no text explains."""

import functools
import itertools
import re
from collections.abc import Iterator

from docpeek.analysis.identifiers import QUALIFIED
from docpeek.analysis.parts import SOURCE, Piece
from docpeek.model import markdown, urls
from docpeek.search.candidates import Candidates
from docpeek.search.scoring import Hit
from docpeek.sites.site import LocatedSection, Site, locate_place

# What prose never has: `NO_PROXY`, `_retry`, `retryAfter`, `X-Request-Id`, or anything in quotes
_LITERAL = re.compile(
    r"""(?<!\w)(?P<quote>["'`])(?P<quoted>[^"'`]{3,80})(?P=quote)(?!\w)"""
    r"|(?<![\w.-])(?:\w*_\w+|[a-z]+[A-Z]\w*|[A-Z]\w*(?:-[A-Z]\w*)+)(?![\w(]|\.\w)"
)
_LONE_WORD = re.compile(r"[\w$./:@-]{3,}")
_HITS_CHECKED = 5
_HOLDERS_MAX = 10
_BESIDE_WORDS = 3  # of holders, where the term has other words too
_MARGIN = 0.001  # between the scores of holders, which keep their order


def with_hits_in_code(hits: list[Hit], candidates: Candidates, term: str) -> list[Hit]:
    """Return the hits, with those for the holders of a literal that the best results lack."""
    site = candidates.pages.site
    is_alone = bool(_LONE_WORD.fullmatch(term)) and not (hits and term.isalpha() and term.islower())
    literals = (found["quoted"] or found[0] for found in _LITERAL.finditer(term))
    literal = term if is_alone else max(literals, key=len, default="")
    is_name = any(m.similarity >= QUALIFIED and not m.is_typo for m in candidates.named)
    if not literal or is_name or candidates.only.is_set or urls.is_remote(site.root):
        return hits
    if any(_shows(hit.load(), literal) for hit in hits[:_HITS_CHECKED]):
        return hits
    if literal == term.strip("\"'` "):  # then its holders are what it names, and no near miss is
        return list(_holders(site, literal, QUALIFIED, is_named=True)) or hits
    best = max((hit.score for hit in hits if not hit.is_named), default=1.0)
    return [*itertools.islice(_holders(site, literal, best, is_named=False), _BESIDE_WORDS), *hits]


def _shows(section: LocatedSection | None, literal: str) -> bool:
    lines = [section.entry.name, section.unit.signature, *section.text(own=True)] if section else []
    return any(literal.lower() in line.replace("\\", "").lower() for line in lines)


def _holders(site: Site, literal: str, score: float, *, is_named: bool) -> Iterator[Hit]:
    """Yield a hit for each symbol that holds a literal. Public ones go first."""
    from docpeek.apis.code import Holder, code_of

    code = code_of(site)
    distinct: dict[tuple[str, ...], Holder] = {}  # the same code may be there in several builds
    for holder in code.holders(literal) if code else ():
        distinct.setdefault((holder.place.rpartition("/")[2], *dict(holder.lines).values()), holder)
    holders = sorted(distinct.values(), key=lambda holder: not holder.is_public)
    for rank, holder in enumerate(holders[:_HOLDERS_MAX]):
        load = functools.partial(locate_place, site, holder.place)
        piece = Piece(
            SOURCE, markdown.code_block("\n".join(f"{n}: {line}" for n, line in holder.lines))
        )
        yield Hit(score * (1 + _MARGIN * (_HOLDERS_MAX - rank)), is_named, load, part=piece)
