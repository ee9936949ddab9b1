"""Pagefind: a list of chunks, a chunk for each range of words, and a fragment for each page."""

import itertools
import json
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from docpeek.plugin import Download, Reader, checkpoint, possible_stems, urls

_VERSIONS = r"1\.[0-6]\.\d+.*"  # postings have changed in a minor version, with no other sign
# From here on, a page's number is added to the one before, and words lose their accents.
_NEWER = r"1\.[5-6]\."
_PREFIX = b"pagefind_dcd"
_CHUNKS_MAX = 4
_PAGES_MAX = 6
_BODY_WEIGHT = 24
_LONGER_WORD = 0.4  # a name loses its punctuation, so `createPool(options)` is `createpoolopt`


def pages_for(entry: str, language: str, words: Sequence[str], reader: Reader) -> list[str] | None:
    """The URLs of the best pages; None if there is no index that can be read."""
    if not (download := reader.index(entry)):
        return None
    stated, folder = json.loads(download.text), urls.folder(entry)
    if not re.fullmatch(_VERSIONS, version := str(stated["version"])):
        message = (
            f"The search index of {reader.root} is Pagefind {version[:20]}'s, which this docpeek "
            "cannot read, so pages were chosen by their titles. Upgrade, or run docpeek index."
        )
        reader.warn("unread-index", message)
        return None
    language = _language_among(stated["languages"], language)
    meta = reader.index(f"{folder}pagefind.{stated['languages'][language]['hash']}.pf_meta")
    _, pages, chunks, *_ = _decoded(meta)
    is_newer = bool(re.match(_NEWER, version))
    # The longest go first, since those are the likeliest to be rare.
    words = sorted(words, key=len, reverse=True)
    stems = [_stems(word, language, keeps_accents=not is_newer) for word in words]
    turns = itertools.zip_longest(*(_chunks_with(own, chunks) for own in stems))
    wanted = list(dict.fromkeys(filter(None, itertools.chain(*turns))))[:_CHUNKS_MAX]
    files = [reader.index(f"{folder}index/{name}.pf_index") for name in wanted]
    known = [entry for file in files for entry in _decoded(file)[0]]
    found = [_postings_of(own, known, language) for own in stems]
    scores = _scores(found, pages, adds_up=is_newer)
    best = sorted(scores, key=lambda page: (-scores[page], page))[:_PAGES_MAX]
    fragments = reader.index_each([f"{folder}fragment/{pages[n][0]}.pf_fragment" for n in best])
    return [json.loads(_content(fragment))["url"] for fragment in fragments if fragment]


def _language_among(languages: dict[str, Any], stated: str) -> str:
    spellings = (stated.lower(), stated.lower().partition("-")[0])
    largest = max(languages, key=lambda name: languages[name]["page_count"])
    return next((name for name in spellings if name in languages), largest)


def _without_marks(word: str) -> str:
    """A word without any combining mark, as Pagefind has it before stemming from 1.5 on."""
    letters = unicodedata.normalize("NFD", word)
    return "".join(letter for letter in letters if unicodedata.category(letter)[0] != "M")


def _stems(word: str, language: str, *, keeps_accents: bool) -> list[str]:
    """What the index may list a word or its other forms under, the likeliest first."""
    spelt = word if keeps_accents else _without_marks(word)
    found = {word, *possible_stems(word, language), *possible_stems(spelt, language)}
    stems = set(map(_without_marks, found)) | (found if keeps_accents else set())
    return sorted(stems, key=lambda stem: (not spelt.startswith(stem), len(stem), stem))


def _chunks_with(stems: list[str], chunks: list[Any]) -> list[str]:
    """Pagefind cuts a chunk's first and last words to the letters that tell it from the next."""
    having = (
        name
        for stem in stems
        for first, last, name in chunks
        if first[: len(stem)] <= stem and stem[: len(last)] <= last
    )
    return list(dict.fromkeys(having))


def _postings_of(stems: list[str], known: list[Any], language: str) -> Iterator[tuple[Any, float]]:
    """The lists of pages that have one word, each with what it counts for.

    An entry is a stem, its postings, and from 1.5 on each accented spelling with its own.
    """
    starts = tuple(stem for stem in stems if len(stem) > 3)
    for listed, postings, *more in known:
        checkpoint()
        bare = listed if listed.isascii() else _without_marks(listed)
        if bare.startswith(tuple(stems)):
            fit = 1 if bare in stems else _LONGER_WORD * bare.startswith(starts)
            yield postings, fit
            for spelling, own in more[0] if more else ():
                yield own, fit if possible_stems(spelling, language).isdisjoint(stems) else 1


def _scores(
    found: list[Iterator[tuple[Any, float]]], pages: list[Any], *, adds_up: bool
) -> dict[int, float]:
    """BM25, with the weights that the index gives to headings."""
    scores: defaultdict[int, float] = defaultdict(float)
    typical = sum(page[1] for page in pages) / len(pages) or 1
    for of_a_word in found:
        counts: defaultdict[int, float] = defaultdict(float)
        for postings, fit in of_a_word:
            for page, count in _counts(postings, adds_up=adds_up) if fit else ():
                counts[page] += count * fit
        rarity = math.log(1 + (len(pages) - len(counts) + 0.5) / (len(counts) + 0.5))
        for page, count in counts.items():
            scores[page] += rarity * count / (count + 0.6 + 0.6 * pages[page][1] / typical)
    return scores


def _counts(postings: list[Any], *, adds_up: bool) -> Iterator[tuple[int, float]]:
    """Among the positions, a negative number sets the weight of those after it."""
    numbers = [posting[0] for posting in postings]
    pages = itertools.accumulate(numbers) if adds_up else numbers
    for page, posting in zip(pages, postings, strict=True):
        checkpoint()
        weight, count = _BODY_WEIGHT, 0.0
        for position in posting[1]:
            weight = -position - 1 if position < 0 else weight
            count += weight / _BODY_WEIGHT * (position >= 0)
        yield page, count


def _content(file: Download | None) -> bytes:
    if not file or not file.body.startswith(_PREFIX):
        raise ValueError("a part of the index is missing")
    return file.body.removeprefix(_PREFIX)


def _decoded(file: Download | None) -> Any:
    import cbor2

    try:
        return cbor2.loads(_content(file))
    except cbor2.CBORDecodeError as error:
        raise ValueError("a part of the index is not CBOR") from error
