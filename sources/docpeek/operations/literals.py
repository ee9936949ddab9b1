"""Finds the symbols whose code holds an identifier or a literal that no text explains."""

import functools
import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING

from docpeek.analysis.categories import is_history
from docpeek.analysis.identifiers import QUALIFIED
from docpeek.analysis.parts import SOURCE, Piece
from docpeek.model import markdown, urls
from docpeek.model.errors import Problem
from docpeek.model.memo import lazy_pattern
from docpeek.search.candidates import Candidates
from docpeek.search.scoring import Hit
from docpeek.sites.site import LocatedSection, Site, locate_place

if TYPE_CHECKING:
    from docpeek.apis.code import Holder, PackageCode

# What prose never has: `NO_PROXY`, `_retry`, `retryAfter`, `X-Request-Id`, or anything in quotes
_LITERAL = lazy_pattern(
    r"""(?<!\w)(?P<quote>["'`])(?P<quoted>[^"'`]{3,80})(?P=quote)(?!\w)"""
    r"|(?<![\w.-])(?:\w*_\w+|[a-z]+[A-Z]\w*|[A-Z]\w*(?:-[A-Z]\w*)+)(?![\w(]|\.\w)"
)
_LONE_WORD = lazy_pattern(r"[\w$./:@-]{3,}")
_HITS_CHECKED = 5
_HOLDERS_MAX = 10
_BESIDE = 3  # of holders beside other results, and of those beside holders
_MARGIN = 0.001  # between the scores of holders, which keep their order


def with_hits_in_code(hits: list[Hit], candidates: Candidates, term: str) -> list[Hit]:
    """Return the hits, with those for the symbols that hold a literal of the term's."""
    site, literal = candidates.pages.site, _literal_in(term, has_hits=bool(hits))
    if not literal or candidates.only.is_set or urls.is_remote(site.root):
        return hits
    named = (m.entry.name for m in candidates.named if m.similarity >= QUALIFIED and not m.is_typo)
    # `NO_COLOR` is another thing than `no_color`, though either is a fair way to type the other.
    if any(literal in name or not literal.isupper() for name in named):
        return hits
    showing = [hit for hit in hits[:_HITS_CHECKED] if _shows(hit.load(), literal)]
    is_alone = literal == term.strip("\"'` ")
    if showing and (not is_alone or (literal.isidentifier() and not literal.isupper())):
        return hits  # a text explains it, as it does a parameter
    from docpeek.apis.code import code_of

    if not (code := code_of(site)):
        return hits
    holders = list(
        itertools.islice(_holders(site, code, literal), _HOLDERS_MAX if is_alone else _BESIDE)
    )
    if not holders:
        if hits and is_alone and not (showing or candidates.named):
            message = (
                f"{literal!r} is not in what was searched of {site.root}; like words are shown."
            )
            site.context.query.warn(Problem("no-exact-match", message, site.root))
        return hits
    best = 1.0 if is_alone else max((hit.score for hit in hits if not hit.is_named), default=1.0)
    first = [
        hit._replace(score=best * (1 + _MARGIN * place), is_named=is_alone)
        for place, hit in enumerate(reversed([*showing[:_BESIDE], *holders]), 1)
    ]
    return [*first, *(hit for hit in hits if not (is_alone and hit.is_named))]


def _literal_in(term: str, *, has_hits: bool) -> str:
    """Return the term if it is one word of code, or else its longest literal."""
    if _LONE_WORD.fullmatch(term) and not (has_hits and term.isalpha() and not term.isupper()):
        return term
    literals = (found["quoted"] or found[0] for found in _LITERAL.finditer(term))
    return max(literals, key=len, default="")


def _shows(section: LocatedSection | None, literal: str) -> bool:
    """Return whether a unit has a literal, unless it is a release note."""
    if not section or is_history(section.page.path):
        return False
    lines = [section.entry.name, section.unit.signature, *section.text(own=True)]
    return any(literal in line.replace("\\", "") for line in lines)


def _holders(site: Site, code: "PackageCode", literal: str) -> Iterator[Hit]:
    """Yield a hit without a score for each symbol that holds a literal, the public ones first."""
    distinct: dict[tuple[str, ...], Holder] = {}  # the same code may be there in several builds
    for holder in code.holders(literal):
        distinct.setdefault(tuple(holder.lines.values()), holder)
    for holder in sorted(distinct.values(), key=lambda holder: not holder.is_public):
        lines = "\n".join(f"{number}: {line}" for number, line in holder.lines.items())
        load = functools.partial(locate_place, site, holder.place)
        yield Hit(0, False, load, part=Piece(SOURCE, markdown.code_block(lines)))
