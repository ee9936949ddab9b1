"""What speaks for or against a unit as the answer to a question."""

import math
import re
from collections.abc import Collection, Sequence

from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.identifiers import segments
from docpeek.analysis.summaries import first_sentence
from docpeek.analysis.words import STOP_WORDS, analyse, stem, words_of
from docpeek.model.query import checkpoint
from docpeek.model.roles import CALLED
from docpeek.search.candidates import Units
from docpeek.search.occurrences import Occurrence, occurrences_of
from docpeek.search.question import (
    HALF,
    needles_of,
    rarities_among,
    share_held,
    shares_of,
    uninflecting,
)
from docpeek.search.weighing import Signals

_VALUES = ("attribute", "property", "data", "field", "constant", "variable", "member", "var")
_ASIDES = ("history", "project", "translation")
_STOP_STEMS = frozenset(map(stem, STOP_WORDS))
_TESTS = frozenset(("is", "are", "has", "can"))  # how the name of one starts
_WINDOW = 100  # characters of stems: about one sentence
_PLACES_MAX = 400
_ASKS_WHAT = re.compile(r"(?i)\bwhat(['’]s| is| are)\b|\b(mean|meaning|definition)\b")
_ASKS_WHETHER = re.compile(
    r"(?i)\bwhether\b|\b(check|test|tell|know|determin|detect|see|find out)\w* (if|that)\b"
)
_MAY_ASK_WHETHER = re.compile(r"(?i)^(is|are|does|has)\b|\b(check|test|valid|verif|exist|compar)")
_TELLS_WHETHER = re.compile(r" (\w+ ){0,3}(true if|whether|(test|check|determin) if) ")


class Evidence:
    """One question's words among one site's units, each of which goes by its number."""

    def __init__(self, units: Units, unasked: Collection[str]) -> None:
        self._unasked, question = unasked, units.question
        self._uninflected = uninflecting(question)
        if any(word.inflections for word in question.words):
            units = units._replace(features=list(map(self._as_asked, units.features)))
        self._units = units
        columns = occurrences_of(question.words, units.features)
        rarities = units.rarities or rarities_among(map(len, columns), len(units.features))
        shares = shares_of(question, rarities)
        self._needles = needles_of(question, shares)
        self.found: dict[int, list[tuple[float, Occurrence]]] = {}
        for share, column in zip(shares, columns, strict=True):
            for number, found in column.items():
                self.found.setdefault(number, []).append((share, found))
        self._pairs = [(f" {a} {b} ", f" {a}{b} ") for a, b in question.pairs]
        self._written = set(map(stem, words_of(question.text)))
        self._implied = {form for w in question.words for form in [*w.stems, *w.abbreviations]}
        self._asks_what = bool(_ASKS_WHAT.search(question.text))
        self._asks_whether = bool(_ASKS_WHETHER.search(question.text))
        self._asks_for_more = len(question.words) > 2 and not (
            self._asks_whether or _MAY_ASK_WHETHER.search(question.text)
        )

    def coverage(self, number: int) -> float:
        """The share of the question that the unit holds. A synonym in its text counts fully."""
        return sum(
            share * (1 if found.body or found.context else found.anywhere)
            for share, found in self.found.get(number, ())
        )

    def first_look(self, number: int) -> Signals:
        """What is cheap enough to tell of every unit."""
        unit, unasked = self._units.features[number], self._unasked
        held = fields = headings = opening = body = cited = 0.0
        for share, found in self.found.get(number, ()):
            held += share * found.anywhere
            fields += share * _across_fields(found)
            headings += share * max(found.title, found.context)
            opening += share * max(found.title, found.context, found.lead)
            body += share * found.body
            cited += share * found.cited
        is_demoted = unit.demoted in unasked
        citers = "citers_in_site" if self._units.is_indexed else "citers_in_pages"
        return {
            "held": math.sqrt(held),
            "fields": fields,
            "in_headings": headings,
            "in_opening": opening,
            "in_body": body,
            "around_links": cited,
            citers: math.log1p(unit.page_citers),
            "size": math.log(unit.size + 15),
            "is_called": unit.role.endswith(CALLED),
            "has_example": unit.has_example,
            "name_depth": len(segments(unit.name)) if unit.is_object else 0,
            "is_aside": (is_demoted and unit.demoted in _ASIDES) or unit.language in unasked,
            "is_discouraged": (is_demoted and unit.demoted not in _ASIDES)
            or ("__" in unit.name and "private" in unasked),
        }

    def second_look(self, number: int) -> Signals:
        """What is worth telling only of the best."""
        checkpoint()
        unit = self._units.features[number]
        return self._phrases(unit) | self._naming(unit) | self._standing(unit)

    def _as_asked(self, unit: UnitFeatures) -> UnitFeatures:
        """The unit as it would be if it had each word in the question's form."""
        texts = unit.title, unit.context, unit.lead, unit.body, unit.cited
        title, context, lead, body, cited = map(self._uninflected, texts)
        return unit._replace(title=title, context=context, lead=lead, body=body, cited=cited)

    def _phrases(self, unit: UnitFeatures) -> Signals:
        def adjacent(text: str) -> float:
            found = [1 for apart, joined in self._pairs if apart in text or joined in text]
            return len(found) / max(2, len(self._pairs))

        return {
            "pairs_in_body": adjacent(unit.body),
            "pairs_in_opening": adjacent(f"{unit.title}|{unit.lead}"),
            "window": self._best_window(unit.body, unit.title + unit.context) ** 2,
        }

    def _naming(self, unit: UnitFeatures) -> Signals:
        """Whether the unit is about the question, and about little else."""
        sentence = analyse(first_sentence(unit.opening)) if unit.opening else unit.lead
        said = self._uninflected(sentence).split()
        name = self._uninflected(analyse(unit.name_words or unit.name)).split()
        owners = segments(unit.name)[-2:-1] if unit.is_object else []
        owner = list(map(stem, words_of(" ".join(owners))))
        is_test = bool(_TELLS_WHETHER.match(sentence)) or not _TESTS.isdisjoint(name[:1])
        verb = self._needles[0][1] if self._needles else ()
        return {
            "heading_asked": 0 if unit.is_object else self._asked(name),
            "name_unasked": min(4, len(name) * (1 - self._asked(name))) * unit.is_object,
            "owner_unasked": min(3, len(owner) * (1 - self._asked(owner))),
            "sentence_asked": self._asked(said),
            "as_written": len(self._written & {*name, *said}) / (len(self._written) or 1),
            "same_verb": any(f" {word} " in verb for word in name[:1] + said[:1]),
            "is_asked_test": is_test and self._asks_whether,
            "is_unasked_test": is_test and self._asks_for_more,
        }

    def _standing(self, unit: UnitFeatures) -> Signals:
        return {
            "is_object": unit.is_object,
            "is_value": unit.role in _VALUES,
            "is_constant": unit.is_object and segments(unit.name)[-1].isupper(),
            "is_unasked_term": unit.role == "term" and not self._asks_what,
            "is_question": unit.name.endswith("?"),
            "is_cited": unit.citations > 0,
            "is_top": unit.position <= 1,
            "position": math.log1p(unit.position),
            **self._units.of_page(unit.path),
        }

    def _asked(self, stems: Sequence[str]) -> float:
        """How much of a name or a sentence the question has."""
        kept = [each for each in stems if each not in _STOP_STEMS or each in self._written]
        fits = (1 if each in self._written else HALF * (each in self._implied) for each in kept)
        return sum(fits) / len(kept) if kept else 0.0

    def _best_window(self, body: str, headings: str) -> float:
        """How much of the question the best stretch of words holds, together with the headings."""
        places: list[tuple[int, int]] = []
        for number, (_, needles) in enumerate(self._needles):
            for needle in () if any(needle in headings for needle in needles) else needles:
                at = body.find(needle)
                while at >= 0 and len(places) < _PLACES_MAX:
                    places.append((at, number))
                    at = body.find(needle, at + 1)
        best, latest = 0.0, {}
        for at, number in sorted(places):
            latest[number] = at
            near = (self._needles[n][0] for n, seen in latest.items() if at - seen <= _WINDOW)
            best = max(best, sum(near))
        return share_held(self._needles, headings) + best


def _across_fields(found: Occurrence) -> float:
    """BM25F: a word counts for more in several fields, though less and less."""
    in_body = 1.5 * found.body / (1.01 - found.body)
    count = 3 * found.title + found.context + 0.4 * found.lead + found.cited + in_body
    return count / (count + 3.5)
