"""Picks the lines of a unit that answer a question, for its preview and for ranking by meaning."""

import heapq
import re
from collections.abc import Callable, Sequence

from docpeek.analysis.identifiers import fold, fold_identifier, looks_like_code, segments
from docpeek.analysis.parts import Parts, Piece
from docpeek.analysis.summaries import summary_line
from docpeek.analysis.words import stems_of
from docpeek.model import markdown
from docpeek.model.memo import lazy_pattern
from docpeek.model.text import split_sentences
from docpeek.search.question import Question
from docpeek.sites.site import LocatedSection

_LINES_MAX = 400
_CODE_WIDTH_MAX = 170
_SENTENCE_CHARACTERS = 200
_CALL_WITH_ARGUMENT = lazy_pattern(r"\w\(\s*[\w*-]")  # `read_csv(sep`
# A word that marks its neighbour as the name of a part: "the timeout parameter"
_PART_MARKER = lazy_pattern(r"(?i)parameter|param|argument|arg|kwarg|option|flag|field")
_NO_EXCERPT = Piece("", [])


def excerpt_for(
    located: LocatedSection,
    own: list[str],
    term: str,
    question: Question | None,
    width: int,
    found: Piece | None,
) -> Piece:
    """Return what a preview shows of a unit: the part that the term is about, or its best lines.

    `own` is the unit's own text. `found` is the part by which the unit was found, if any, with
    its lines if the text lacks them. The piece is empty if the unit's summary will do.
    """
    if found and found.lines:
        return found
    if not (question or _CALL_WITH_ARGUMENT.search(term)):
        return _NO_EXCERPT
    parts, lines = Parts(own, located.symbol), markdown.unwrapped(own)
    name = _part_named(term, parts, located.entry.name) or (found.name if found else "")
    if question and not name:
        title = located.entry.name if located.unit.signature else located.unit.title
        if _has_most_of(question, title):  # then all the text below is about the question
            return _NO_EXCERPT
        if (best := _best_line(_possible_starts(lines), question, width)) is None:
            return _NO_EXCERPT
        if not (name := parts.entry_at(markdown.paragraph_starts(own)[best])):
            first, *rest = _lines_from(lines, best, question, width)
            return Piece(parts.subject_of(lines[best]), [first.removeprefix("… "), *rest])
    name, lines, _ = next(iter(parts.named(name) if name else ()), _NO_EXCERPT)
    header = 2 if lines and markdown.TABLE_ROW.match(lines[0]) else 0
    return Piece(name, [line.strip() for line in markdown.unwrapped(lines[header:])])


def best_sentences(lines: Sequence[str], question: Question) -> str:
    """Return the two sentences of a text's prose that match the question best, in their order."""
    score, lines = _text_scorer(question), markdown.unwrapped(lines[:_LINES_MAX])
    prose = (line for line in markdown.prose(lines) if score(line))
    found = [each for line in prose for each in split_sentences(markdown.plain_line(line[:2000]))]
    scores = [score(sentence) / (1 + len(sentence) / 1000) for sentence in found]
    best = sorted(heapq.nlargest(2, range(len(found)), key=scores.__getitem__))
    return " ".join(found[at][:_SENTENCE_CHARACTERS] for at in best if scores[at])


def _best_line(lines: Sequence[str], question: Question, width: int) -> int | None:
    """Return the number of the line that matches best, or None if the summary is nearly as good.

    Only the first `width` characters of the summary count, and code counts half.
    """
    lines, score = lines[:_LINES_MAX], _text_scorer(question)
    texts, fences = [markdown.unlink(line) for line in lines], markdown.fences(lines)
    scores = [
        score(text) * (0.5 if fence else 1) for text, fence in zip(texts, fences, strict=True)
    ]
    if not any(scores) or score(texts[summary_line(lines)][:width]) >= 0.6 * max(scores):
        return None
    return scores.index(max(scores))


def _lines_from(lines: Sequence[str], best: int, question: Question, width: int) -> list[str]:
    """Return the lines from number `best` on. A long paragraph starts at its best sentence."""
    lines, score = lines[:_LINES_MAX], _text_scorer(question)
    if fence := markdown.fences(lines)[best]:
        return [fence.opener, *lines[max(best, fence.start + 1) :]]
    sentences = split_sentences(markdown.unlink(lines[best]).lstrip("> "))
    first = max(range(len(sentences)), key=lambda number: score(sentences[number]))
    if len(" ".join(sentences[: first + 1])) <= width:
        first = 0
    return ["… " * bool(first) + " ".join(sentences[first:]), *lines[best + 1 :]]


def _text_scorer(question: Question) -> Callable[[str], float]:
    """Return a function that sums weight times idf over the question's words that a text has."""
    # A stem as a substring is enough to find a word here, and much faster than stemming each line.
    # The stem of "copy" is "copi", so a final "i" goes.
    words = [
        (w.weight * (w.idf or 1), [s.removesuffix("i") or s for s in {*w.own_stems, *w.stems}])
        for w in question.words
    ]

    def score(text: str) -> float:
        if not text:
            return 0
        contains = fold(text).__contains__
        return sum(weight for weight, stems in words if any(map(contains, stems)))

    return score


def _has_most_of(question: Question, title: str) -> bool:
    """Return whether the question's words that the title has outweigh those that it lacks."""
    stems = set(stems_of(title))
    balance = sum(
        word.weight * (word.idf or 1) * (-1 if stems.isdisjoint(word.own_stems + word.stems) else 1)
        for word in question.words
    )
    return balance > 0


def _part_named(term: str, parts: Parts, owner: str) -> str:
    """Return the name of the parameter, option or the like that the term mentions, or "".

    A plain word counts only beside its owner's name, or beside a word such as "option".
    """
    own = set(map(fold_identifier, segments(owner)))
    words = re.findall(r"-{0,2}\w[\w-]*", term)  # with the dashes of `--dry-run`
    has_owner = fold_identifier(segments(owner)[-1]) in map(fold_identifier, words)
    is_terse = len(words) < 4 and has_owner
    markers = [number for number, word in enumerate(words) if _PART_MARKER.fullmatch(word)]
    mentioned = [
        word
        for number, word in enumerate(words)
        if fold_identifier(word) not in own
        if is_terse or looks_like_code(word) or number + 1 in markers or number - 1 in markers
    ]
    # A name's words may also be written apart, as "on bad lines" is for `on_bad_lines`.
    if not (mentioned or parts.has_joined([word.lower() for word in words])):
        return ""
    spaced = f" {' '.join(words).lower()} "
    matching = (
        name
        for name in parts.terms
        if name.rpartition(".")[2] in mentioned
        or (is_terse and name.lstrip("-") in mentioned)
        or (re.search(r"\w[_-]\w", name) and f" {re.sub('[_-]', ' ', name).strip()} " in spaced)
    )
    return max(matching, key=lambda name: len(name.rpartition(".")[2]), default="")


def _possible_starts(lines: list[str]) -> list[str]:
    """Return the lines, with "" for each that is no good start for an excerpt.

    Those are the rest of a sentence, and a long line of code, which has words by chance.
    """
    starts, previous = [], "."
    for line, fence in zip(lines, markdown.fences(lines), strict=True):
        is_unfit = len(line) > _CODE_WIDTH_MAX if fence else _continues_sentence(line, previous)
        starts.append("" if is_unfit else line)
        previous = previous if markdown.is_blank(line) else line.rstrip()
    return starts


def _continues_sentence(line: str, previous: str) -> bool:
    is_entry = line.startswith(" ") or ":" in line[:40]  # such as "name: text" in a docstring
    is_after_an_end = previous[-1] in ".!?:*" or previous[0] == "#"
    return line.lstrip("> ")[:1].islower() and not (is_entry or is_after_an_end)
