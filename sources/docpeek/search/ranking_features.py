"""Computes the features by which units are ranked for a question.

A feature named `in_...` is the share of the question that a field has. One named `..._precision`
is the reverse: the part of a field that the question has. `weights` says what each is worth.
"""

import functools
import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from docpeek.analysis.features import UnitFeatures, name_parts
from docpeek.analysis.summaries import first_sentence
from docpeek.analysis.words import STOP_WORDS, stem, stemmed_text, words_of
from docpeek.model.api import CONSTRUCTORS
from docpeek.model.memo import lazy_pattern
from docpeek.model.query import checked, checkpoint
from docpeek.model.roles import CALLABLE_ROLES
from docpeek.search.candidates import FeatureVector, RetrievedUnits
from docpeek.search.question import (
    PARTIAL_WEIGHT,
    QueryWord,
    any_of,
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
_ASKS_WHAT = lazy_pattern(r"(?i)\bwhat(['’]s| is| are)\b|\b(mean|meaning|definition)\b")
# A question that asks for a predicate, a function that answers yes or no: "check if a file exists"
_ASKS_WHETHER = lazy_pattern(
    r"(?i)\bwhether\b|\b(check|test|tell|know|determin|detect|see|find out)\w* (if|that)\b"
)
# One that may: "is the list empty", "validate an address"
_MAY_ASK_WHETHER = lazy_pattern(r"(?i)^(is|are|does|has)\b|\b(check|test|valid|verif|exist|compar)")
# How a predicate's name starts, and its stemmed first sentence: "Return true if ..."
_PREDICATE_PREFIXES = frozenset(("is", "are", "has", "can"))
_PREDICATE_SENTENCE = lazy_pattern(r" (\w+ ){0,3}(true if|whether|(test|check|determin) if) ")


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
        self._units, self._page_features = units, functools.cache(units.page_features)
        self._places = _places_of(question.words)
        paired = (each for a, b in question.bigrams for each in (a, b, a + b))
        self._occurrence = any_of([*self._places, *paired])
        # The question's stems in each unit's body, which is the bulk of the text, in their order
        self._found = [self._occurrence.findall(unit.body) for unit in checked(units.features)]
        columns = self._field_matches()
        count = len(units.features)  # an unseen word counts as occurring in 5% of them
        local_idf = [idf(len(column) or count / 20, count) for column in columns]
        shares = shares_of(question, None if units.is_indexed else local_idf)
        self._needles = needles_of(question, shares)
        # For each unit that has any of the words: the share and the match of each that it has.
        self.matches: dict[int, list[tuple[float, FieldMatch]]] = {}
        for share, column in zip(shares, columns, strict=True):
            for number, match in column.items():
                self.matches.setdefault(number, []).append((share, match))
        self._typed = set(map(stem, words_of(question.text)))  # stop words included
        self._untyped_stop_stems = _STOP_STEMS - self._typed
        implied = (form for word in question.words for form in [*word.stems, *word.abbreviations])
        self._credits = dict.fromkeys(implied, PARTIAL_WEIGHT) | dict.fromkeys(self._typed, 1.0)
        # A question's first word mostly is its verb.
        self._verb = {each for word in question.words[:1] for each in word.stems}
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
        path = name_parts(unit) if unit.is_object else []
        return {
            **self._word_features(number),
            **self._phrase_features(unit, self._found[number]),
            **self._focus_features(unit, path),
            **self._priors(unit, path),
            **self._page_features(unit.path),
        }

    def _word_features(self, number: int) -> FeatureVector:
        """Return the features that tell how much of the question a unit's fields have."""
        matched = bm25f = headings = opening = body = anchor_text = 0.0
        for share, match in self.matches.get(number, ()):
            matched += share * match.anywhere
            bm25f += share * _bm25f(match)
            headings += share * max(match.title, match.context)
            opening += share * max(match.title, match.context, match.lead)
            body += share * match.body
            anchor_text += share * match.anchor_text
        return {
            "matched_share_sqrt": math.sqrt(matched),
            "bm25f": bm25f,
            "in_headings": headings,
            "in_opening": opening,
            "body_bm25": body,
            "in_anchor_text": anchor_text,
        }

    def _normalized(self, unit: UnitFeatures) -> UnitFeatures:
        """Return the unit as it would be if it had each word in the question's own form."""
        texts = unit.title, unit.context, unit.lead, unit.body, unit.cited
        title, context, lead, body, cited = map(self._normalize, texts)
        return unit._replace(title=title, context=context, lead=lead, body=body, cited=cited)

    def _phrase_features(self, unit: UnitFeatures, found: Sequence[str]) -> FeatureVector:
        """Return the features that tell whether the question's words stand close together."""
        opening, present = f"{unit.title}|{unit.lead}", set(found)
        in_body = in_opening = 0
        for a, b in (bigrams := self._units.question.bigrams):
            apart = f" {a} {b} "
            in_body += a + b in present or (a in present and b in present and apart in unit.body)
            in_opening += apart in opening or f" {a}{b} " in opening
        return {
            "bigrams_in_body": in_body / max(2, len(bigrams)),
            "bigrams_in_opening": in_opening / max(2, len(bigrams)),
            "proximity": self._best_window(unit, found, present) ** 2,
        }

    def _focus_features(self, unit: UnitFeatures, path: Sequence[str]) -> FeatureVector:
        """Return the features that tell whether the unit is about the question and little else."""
        first = stemmed_text(first_sentence(unit.opening)) if unit.opening else unit.lead
        sentence = self._normalize(first).split()
        name = self._normalize(stemmed_text(unit.name_words or unit.name)).split()
        owner, name_precision = _stems_of_parts(path[-2]) if path[1:] else (), self._precision(name)
        has_prefix = not _PREDICATE_PREFIXES.isdisjoint(name[:1])
        is_predicate = has_prefix or bool(_PREDICATE_SENTENCE.match(first))
        return {
            "heading_precision": 0 if unit.is_object else name_precision,
            "extra_name_words": min(4, len(name) * (1 - name_precision)) * unit.is_object,
            "extra_owner_words": min(3, len(owner) * (1 - self._precision(owner))),
            "sentence_precision": self._precision(sentence),
            # The part of the words, just as they were typed, that the name and the sentence have
            "literal_recall": len(self._typed & {*name, *sentence}) / (len(self._typed) or 1),
            "same_verb": not self._verb.isdisjoint(name[:1] + sentence[:1]),
            "is_wanted_predicate": is_predicate and self._wants_predicate,
            "is_unwanted_predicate": is_predicate and self._wants_no_predicate,
        }

    def _priors(self, unit: UnitFeatures, path: Sequence[str]) -> FeatureVector:
        """Return the features that tell what kind of unit it is. `path` is its name's parts."""
        demoted = self._demoted
        is_demoted, is_off_topic = unit.demoted in demoted, unit.demoted in _OFF_TOPIC
        return {
            "inlinks_in_site": math.log1p(unit.page_citers),
            "size": (size := math.log(unit.size + 15)),
            "size_squared": (size - _USUAL_SIZE) ** 2,
            "is_callable": unit.role.endswith(CALLABLE_ROLES),
            "has_example": unit.has_example,
            "name_depth": len(path),
            "is_off_topic": (is_demoted and is_off_topic) or unit.language in demoted,
            "is_discouraged": (is_demoted and not is_off_topic)
            or (_is_special(unit.name) and "private" in demoted),
            "is_object": unit.is_object,
            "is_parameter": bool(unit.part),
            "has_no_text": not (unit.opening or unit.part),
            "is_bare_parameter": bool(unit.part) and not unit.opening,
            "is_class": unit.role in ("class", "struct", "interface", "type"),
            "citations": math.log1p(unit.citations),
            "is_value": unit.role in _VALUE_ROLES,
            "is_constant": bool(path) and path[-1].isupper() and unit.name.endswith(path[-1]),
            "is_unwanted_glossary_term": unit.role == "term" and not self._wants_definition,
            "is_question": unit.name.endswith("?"),
            "has_inlinks": unit.citations > 0,
            "is_first_on_page": unit.position <= 1,
            "position": math.log1p(unit.position),
        }

    def _precision(self, stems: Sequence[str]) -> float:
        """Return the part of these stems that the question has. A synonym counts for less."""
        ignored, credit = self._untyped_stop_stems, self._credits.get
        credits = [credit(each, 0) for each in stems if each not in ignored]
        return sum(credits) / len(credits) if credits else 0.0

    def _best_window(self, unit: UnitFeatures, found: Sequence[str], present: set[str]) -> float:
        """Return the share of the question in the headings and the body's best short stretch."""
        headings, places, needles = unit.title + unit.context, self._places, self._needles
        known = matched_share(needles, headings)
        wanted = {place for each in present for place, _ in places.get(each, ())}
        for each in self._occurrence.findall(headings) if known else ():
            wanted.difference_update(place for place, _ in places.get(each, ()))
        if len(wanted) < 2:
            return known + sum(needles[place][0] for place in wanted)
        best, at, last_seen = 0.0, -1, {}
        for each in found[:_POSITIONS_MAX]:
            at = unit.body.find(f" {each} ", at + 1)
            for place, _ in places.get(each, ()):
                if place in wanted:
                    last_seen[place], total = at, 0.0
                    for other, seen in last_seen.items():
                        if at - seen <= _WINDOW_CHARACTERS:
                            total += needles[other][0]
                    best = max(best, total)
        return known + best

    def _field_matches(self) -> list[dict[int, FieldMatch]]:
        """Return, for each word, its match in every unit that has it or what stands for it."""
        words, units = self._units.question.words, self._units.features
        columns = [dict[int, FieldMatch]() for _ in words]

        def add(column: dict[int, FieldMatch], number: int, match: FieldMatch) -> None:
            other = column.get(number)
            column[number] = FieldMatch._make(map(max, match, other)) if other else match

        for number, (unit, in_body) in checked(enumerate(zip(units, self._found, strict=True))):
            around = self._occurrence.findall(f"{unit.title}{unit.context}{unit.cited}")
            for each in {*in_body, *around}:
                for place, weight in self._places.get(each, ()):
                    match = _field_match(each, unit, in_body.count(each), weight)
                    add(columns[place], number, match)
        objects = [(n, unit.key, unit.title) for n, unit in enumerate(units) if unit.is_object]
        for word, column in zip(words, columns, strict=True):
            checkpoint()
            shorts = [f" {short} " for short in word.abbreviations]
            in_names = {n for short in shorts for n, _, title in objects if short in title}
            if len(own := word.stems[0]) >= _SUBSTRING_MIN:
                in_names.update([n for n, key, _ in objects if own in key])
            for number in in_names:
                add(column, number, _INSIDE_NAME)
        return columns


@functools.lru_cache(maxsize=1024)
def _stems_of_parts(name: str) -> tuple[str, ...]:
    return tuple(map(stem, words_of(name)))


def _is_special(name: str) -> bool:
    """Return whether a name is that of a method such as `__eq__`, which no one calls by it."""
    return "__" in name and not any(each in name for each in CONSTRUCTORS)


def _places_of(words: Sequence[QueryWord]) -> dict[str, list[tuple[int, float]]]:
    """Map each stem to the places of the words that it stands for, and to what it counts for."""
    places = defaultdict(list)
    for place, word in enumerate(words):
        for is_synonym, each in enumerate(word.stems):
            places[each].append((place, PARTIAL_WEIGHT if is_synonym else 1.0))
    return dict(places)


def _field_match(word: str, unit: UnitFeatures, frequency: int, weight: float) -> FieldMatch:
    """Return how a unit matches a stem that its body has so many times."""
    in_links = unit.cited.count(needle := f" {word} ")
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
