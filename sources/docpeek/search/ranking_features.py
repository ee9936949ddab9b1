"""Computes the features by which units are ranked for a question.

A feature named `in_...` is the share of the question that a field has. One named `..._precision`
is the reverse: the part of a field that the question has. `weights` says what each is worth.
"""

import math
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.identifiers import segments
from docpeek.analysis.summaries import first_sentence
from docpeek.analysis.words import STOP_WORDS, stem, stemmed_text, words_of
from docpeek.model.api import CONSTRUCTORS
from docpeek.model.query import checkpoint
from docpeek.model.roles import CALLABLE_ROLES
from docpeek.search.candidates import FeatureVector, RetrievedUnits
from docpeek.search.question import (
    PARTIAL_WEIGHT,
    QueryWord,
    idf,
    inflection_normalizer,
    matched_share,
    needles_of,
    shares_of,
)

_BM25_K1 = 1.5
_BM25_B = 0.6
_BM25_MEAN_LENGTH = 120  # words
_USUAL_SIZE = 4.5  # as the logarithm of a number of words
_SUBSTRING_MIN = 4  # letters of a word that is also looked for inside names
_WINDOW_CHARACTERS = 100  # of stems: about one sentence
_POSITIONS_MAX = 400  # occurrences in one unit among which the best window is sought

_VALUE_ROLES = "attribute property data field constant variable member var option keyword".split()
_OFF_TOPIC = ("history", "project", "translation")  # other demoted categories are "discouraged"
_STOP_STEMS = frozenset(map(stem, STOP_WORDS))
# A question that asks for a definition: "what is a fixture"
_ASKS_WHAT = re.compile(r"(?i)\bwhat(['’]s| is| are)\b|\b(mean|meaning|definition)\b")
# A question that asks for a predicate, a function that answers yes or no: "check if a file exists"
_ASKS_WHETHER = re.compile(
    r"(?i)\bwhether\b|\b(check|test|tell|know|determin|detect|see|find out)\w* (if|that)\b"
)
# One that may: "is the list empty", "validate an address"
_MAY_ASK_WHETHER = re.compile(r"(?i)^(is|are|does|has)\b|\b(check|test|valid|verif|exist|compar)")
# How a predicate's name starts, and its stemmed first sentence: "Return true if ..."
_PREDICATE_PREFIXES = frozenset(("is", "are", "has", "can"))
_PREDICATE_SENTENCE = re.compile(r" (\w+ ){0,3}(true if|whether|(test|check|determin) if) ")


class FieldMatch(NamedTuple):
    """How strongly one word of the question matches each field of one unit, from 0 to 1."""

    anywhere: float
    title: float
    context: float = 0.0
    lead: float = 0.0
    body: float = 0.0  # BM25's saturated term frequency
    anchor_text: float = 0.0


_INSIDE_NAME = FieldMatch(PARTIAL_WEIGHT, PARTIAL_WEIGHT)  # as a substring or an abbreviation


class FeatureExtractor:
    """Gives the features of one site's units for one question. A unit goes by its index."""

    def __init__(self, units: RetrievedUnits, demoted: Collection[str]) -> None:
        self._demoted, question = demoted, units.question
        self._normalize = inflection_normalizer(question)
        if any(word.inflections for word in question.words):
            units = units._replace(features=list(map(self._normalized, units.features)))
        self._units = units
        columns = _field_matches(question.words, units.features)
        count = len(units.features)  # an unseen word counts as occurring in 5% of them
        local_idf = [idf(len(column) or count / 20, count) for column in columns]
        shares = shares_of(question, None if units.is_indexed else local_idf)
        self._needles = needles_of(question, shares)
        # For each unit that has any of the words: the share and the match of each that it has.
        self.matches: dict[int, list[tuple[float, FieldMatch]]] = {}
        for share, column in zip(shares, columns, strict=True):
            for number, match in column.items():
                self.matches.setdefault(number, []).append((share, match))
        self._bigrams = [(f" {a} {b} ", f" {a}{b} ") for a, b in question.bigrams]
        self._typed = set(map(stem, words_of(question.text)))  # stop words included
        self._implied = {form for w in question.words for form in [*w.stems, *w.abbreviations]}
        self._wants_definition = bool(_ASKS_WHAT.search(question.text))
        self._wants_predicate = bool(_ASKS_WHETHER.search(question.text))
        self._wants_no_predicate = len(question.words) > 2 and not (
            self._wants_predicate or _MAY_ASK_WHETHER.search(question.text)
        )

    def coverage(self, number: int) -> float:
        """Return the share of the question that a unit has. A synonym in its text counts fully."""
        return sum(
            share * (1 if match.body or match.context else match.anywhere)
            for share, match in self.matches.get(number, ())
        )

    def rough_score(self, number: int) -> float:
        """Return a unit's BM25F, which is cheap enough to compute for every candidate."""
        return sum(share * _bm25f(match) for share, match in self.matches.get(number, ()))

    def features(self, number: int) -> FeatureVector:
        """Return all the features of a unit that need no model."""
        checkpoint()
        unit = self._units.features[number]
        parts = self._phrase_features(unit), self._focus_features(unit), self._priors(unit)
        return self._word_features(number) | parts[0] | parts[1] | parts[2]

    def _word_features(self, number: int) -> FeatureVector:
        """Return the features that tell how much of the question a unit's fields have."""
        unit, demoted = self._units.features[number], self._demoted
        matched = bm25f = headings = opening = body = anchor_text = 0.0
        for share, match in self.matches.get(number, ()):
            matched += share * match.anywhere
            bm25f += share * _bm25f(match)
            headings += share * max(match.title, match.context)
            opening += share * max(match.title, match.context, match.lead)
            body += share * match.body
            anchor_text += share * match.anchor_text
        is_demoted = unit.demoted in demoted
        # An index counts the links from all pages, and a live site only from those that were read.
        inlinks = "inlinks_in_site" if self._units.is_indexed else "inlinks_in_pages_read"
        return {
            "matched_share_sqrt": math.sqrt(matched),
            "bm25f": bm25f,
            "in_headings": headings,
            "in_opening": opening,
            "body_bm25": body,
            "in_anchor_text": anchor_text,
            inlinks: math.log1p(unit.page_citers),
            "size": (size := math.log(unit.size + 15)),
            "size_squared": (size - _USUAL_SIZE) ** 2,
            "is_callable": unit.role.endswith(CALLABLE_ROLES),
            "has_example": unit.has_example,
            "name_depth": len(_segments(unit)) if unit.is_object else 0,
            "is_off_topic": (is_demoted and unit.demoted in _OFF_TOPIC) or unit.language in demoted,
            "is_discouraged": (is_demoted and unit.demoted not in _OFF_TOPIC)
            or (_is_special(unit.name) and "private" in demoted),
        }

    def _normalized(self, unit: UnitFeatures) -> UnitFeatures:
        """Return the unit as it would be if it had each word in the question's own form."""
        texts = unit.title, unit.context, unit.lead, unit.body, unit.cited
        title, context, lead, body, cited = map(self._normalize, texts)
        return unit._replace(title=title, context=context, lead=lead, body=body, cited=cited)

    def _phrase_features(self, unit: UnitFeatures) -> FeatureVector:
        """Return the features that tell whether the question's words stand close together."""

        def bigram_share(text: str) -> float:
            count = sum(apart in text or joined in text for apart, joined in self._bigrams)
            return count / max(2, len(self._bigrams))

        return {
            "bigrams_in_body": bigram_share(unit.body),
            "bigrams_in_opening": bigram_share(f"{unit.title}|{unit.lead}"),
            "proximity": self._best_window(unit.body, unit.title + unit.context) ** 2,
        }

    def _focus_features(self, unit: UnitFeatures) -> FeatureVector:
        """Return the features that tell whether the unit is about the question and little else."""
        first = stemmed_text(first_sentence(unit.opening)) if unit.opening else unit.lead
        sentence = self._normalize(first).split()
        name = self._normalize(stemmed_text(unit.name_words or unit.name)).split()
        owners = _segments(unit)[-2:-1] if unit.is_object else []
        owner = list(map(stem, words_of(" ".join(owners))))
        has_prefix = not _PREDICATE_PREFIXES.isdisjoint(name[:1])
        is_predicate = has_prefix or bool(_PREDICATE_SENTENCE.match(first))
        verb = self._needles[0][1] if self._needles else ()  # a question's first word mostly is one
        return {
            "heading_precision": 0 if unit.is_object else self._precision(name),
            "extra_name_words": min(4, len(name) * (1 - self._precision(name))) * unit.is_object,
            "extra_owner_words": min(3, len(owner) * (1 - self._precision(owner))),
            "sentence_precision": self._precision(sentence),
            # The part of the words, just as they were typed, that the name and the sentence have
            "literal_recall": len(self._typed & {*name, *sentence}) / (len(self._typed) or 1),
            "same_verb": any(f" {word} " in verb for word in name[:1] + sentence[:1]),
            "is_wanted_predicate": is_predicate and self._wants_predicate,
            "is_unwanted_predicate": is_predicate and self._wants_no_predicate,
        }

    def _priors(self, unit: UnitFeatures) -> FeatureVector:
        """Return the features that tell what kind of unit it is, and on what kind of page."""
        return {
            "is_object": unit.is_object,
            "is_parameter": bool(unit.part),
            "has_no_text": not (unit.opening or unit.part),
            "is_bare_parameter": bool(unit.part) and not unit.opening,
            "is_class": unit.role in ("class", "struct", "interface", "type"),
            "citations": math.log1p(unit.citations),
            "is_value": unit.role in _VALUE_ROLES,
            "is_constant": unit.is_object and segments(unit.name)[-1].isupper(),
            "is_unwanted_glossary_term": unit.role == "term" and not self._wants_definition,
            "is_question": unit.name.endswith("?"),
            "has_inlinks": unit.citations > 0,
            "is_first_on_page": unit.position <= 1,
            "position": math.log1p(unit.position),
            **self._units.page_features(unit.path),
        }

    def _precision(self, stems: Sequence[str]) -> float:
        """Return the part of these stems that the question has. A synonym counts for less."""
        kept = [each for each in stems if each not in _STOP_STEMS or each in self._typed]
        weights = (1 if s in self._typed else PARTIAL_WEIGHT * (s in self._implied) for s in kept)
        return sum(weights) / len(kept) if kept else 0.0

    def _best_window(self, body: str, headings: str) -> float:
        """Return the share of the question in the headings and the body's best short stretch."""
        positions: list[tuple[int, int]] = []  # an offset in the body, and the word that is there
        for word, (_, needles) in enumerate(self._needles):
            for needle in () if any(needle in headings for needle in needles) else needles:
                at = body.find(needle)
                while at >= 0 and len(positions) < _POSITIONS_MAX:
                    positions.append((at, word))
                    at = body.find(needle, at + 1)
        best, last_seen = 0.0, {}
        for at, word in sorted(positions):
            last_seen[word] = at
            in_window = (n for n, seen in last_seen.items() if at - seen <= _WINDOW_CHARACTERS)
            best = max(best, sum(self._needles[n][0] for n in in_window))
        return matched_share(self._needles, headings) + best


def _segments(unit: UnitFeatures) -> list[str]:
    """Return the parts of an object's name. What a constructor takes is what its class takes."""
    return [each for each in segments(unit.name) if each not in CONSTRUCTORS]


def _is_special(name: str) -> bool:
    """Return whether a name is that of a method such as `__eq__`, which no one calls by it."""
    return "__" in name and not any(each in name for each in CONSTRUCTORS)


def _field_matches(
    words: Sequence[QueryWord], units: Sequence[UnitFeatures]
) -> list[dict[int, FieldMatch]]:
    """Return, for each word, its match in every unit that has it or what stands for it."""
    texts = [f"{unit.title}{unit.context}{unit.cited}{unit.body}" for unit in units]
    keys = [unit.key if unit.is_object else "" for unit in units]
    titles = [unit.title if unit.is_object else "" for unit in units]
    columns = []
    for word in words:
        checkpoint()
        matches = [
            (number, _field_match(needle, units[number], PARTIAL_WEIGHT if is_synonym else 1.0))
            for is_synonym, needle in enumerate(f" {stem} " for stem in word.stems)
            for number in _containing(needle, texts)
        ]
        in_names = {n for short in word.abbreviations for n in _containing(f" {short} ", titles)}
        if len(word.stems[0]) >= _SUBSTRING_MIN:
            in_names.update(_containing(word.stems[0], keys))
        column: dict[int, FieldMatch] = {}
        for number, match in [*matches, *((number, _INSIDE_NAME) for number in sorted(in_names))]:
            other = column.get(number)
            column[number] = FieldMatch._make(map(max, match, other)) if other else match
        columns.append(column)
    return columns


def _containing(needle: str, texts: Sequence[str]) -> list[int]:
    return [number for number, text in enumerate(texts) if needle in text]


def _field_match(needle: str, unit: UnitFeatures, weight: float) -> FieldMatch:
    frequency, in_links = unit.body.count(needle), unit.cited.count(needle)
    length_norm = 1 - _BM25_B + _BM25_B * unit.size / _BM25_MEAN_LENGTH
    return FieldMatch(
        weight,
        weight * (needle in unit.title),
        weight * (needle in unit.context),
        weight * (needle in unit.lead),
        weight * frequency / (frequency + _BM25_K1 * length_norm),
        weight * in_links / (in_links + 1),
    )


def _bm25f(match: FieldMatch) -> float:
    """Return one word's BM25F score: its weighted frequencies in all fields, saturated."""
    in_body = _BM25_K1 * match.body / (1.01 - match.body)  # undoes the body's own saturation
    frequency = 3 * match.title + match.context + 0.4 * match.lead + match.anchor_text + in_body
    return frequency / (frequency + 3.5)
