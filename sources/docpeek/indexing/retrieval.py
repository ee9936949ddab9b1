"""Searching an index: SQLite finds the candidates, and the usual ranking orders them."""

import itertools
import json
from collections.abc import Iterable

from docpeek.errors import DocpeekError
from docpeek.indexing.store import Index
from docpeek.search import tuning
from docpeek.search.cards import Card
from docpeek.search.matching import Filter
from docpeek.search.question import Question, Word, rarity
from docpeek.search.ranking import Scored, rank
from docpeek.session import Session

_CANDIDATES = 160
_POSTINGS = 12_000
_BEST = """
SELECT rowid FROM search WHERE search MATCH :words AND (
    (:role IS NULL AND :domain IS NULL) OR EXISTS (
        SELECT 1 FROM cards WHERE id = search.rowid
        AND (:role IS NULL OR :role IN (role, domain || ':' || role))
        AND (:domain IS NULL OR domain = :domain)))
ORDER BY bm25(search, 4, 1.5, 1) LIMIT :most
"""


def search_index(
    index: Index, question: Question, wanted: Filter, session: Session
) -> list[Scored]:
    numbers = _by_words(index, question, wanted)
    likeness = None
    if index.facts.get("model"):
        from docpeek.indexing import meaning

        try:
            likeness = meaning.likeness(index, question.term)
        except DocpeekError as error:
            session.warn(error.problem)
        else:
            numbers = list(dict.fromkeys([*numbers, *likeness.best]))
    with index.connection() as database:
        marks = ",".join("?" * len(numbers))
        rows = database.execute(f"SELECT id, card FROM cards WHERE id IN ({marks})", numbers)
        cards = {number: Card._make(json.loads(card)) for number, card in rows}
    cards = {
        number: card for number, card in cards.items() if wanted.admits(card.role, card.domain)
    }
    rarities = [_rarity(index, word) for word in question.words]
    return rank(
        question, list(cards.values()), rarities, likeness.of(list(cards)) if likeness else None
    )


def _rarity(index: Index, word: Word) -> float:
    own, *alike = (index.counts(stem)[1] for stem in word.stems)
    return rarity(max([own, *(units * tuning.SHARED for units in alike)]), index.facts["units"])


def _by_words(index: Index, question: Question, wanted: Filter) -> list[int]:
    # Scoring costs time for each unit that has a word, and the commonest words say the least.
    def rarest(stems: Iterable[str], room: int, least: int) -> list[str]:
        counted = sorted((units, stem) for stem in set(stems) if (units := index.counts(stem)[1]))
        sums = itertools.accumulate(units for units, _ in counted)
        return [stem for _, stem in counted[: max(least, sum(total <= room for total in sums))]]

    stems = rarest((word.stems[0] for word in question.words), _POSTINGS, 2)
    stems += rarest((stem for word in question.words for stem in word.stems[1:]), _POSTINGS // 6, 0)
    if not stems:
        return []
    # Stems are word characters only, so in quotes they are never FTS syntax.
    arguments = {
        "words": " OR ".join(f'"{stem}"' for stem in stems),
        "most": _CANDIDATES,
        **wanted._asdict(),
    }
    with index.connection() as database:
        return [row[0] for row in database.execute(_BEST, arguments)]
