"""Searches a site's Pagefind index, reading only the pieces that some words need.

The index is a list of chunks, a chunk for each range of words, and a fragment for each page.
"""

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
# Each piece starts with this, once it is unpacked.
_PREFIX = b"pagefind_dcd"
_CHUNKS_MAX = 4
_PAGES_MAX = 6
# The weight that Pagefind gives to a word of ordinary text
_BODY_WEIGHT = 24
# What a word counts for that only starts with a stem. A name loses its punctuation, so
# `createPool(options)` is listed as `createpoolopt`.
_LONGER_WORD = 0.4


def pages_for(entry: str, language: str, words: Sequence[str], reader: Reader) -> list[str] | None:
    """Return the URLs of the best pages for some words, or None if no index can be read.

    `entry` is the path of `pagefind-entry.json`.
    """
    if not (download := reader.index(entry)):
        return None
    declared, folder = json.loads(download.text), urls.folder(entry)
    if not re.fullmatch(_VERSIONS, version := str(declared["version"])):
        message = (
            f"The search index of {reader.root} is Pagefind {version[:20]}'s, which this docpeek "
            "cannot read, so pages were chosen by their titles. Upgrade, or run docpeek index."
        )
        reader.warn("unread-index", message)
        return None
    language = _language_among(declared["languages"], language)
    meta = reader.index(f"{folder}pagefind.{declared['languages'][language]['hash']}.pf_meta")
    _, pages, chunks, *_ = _decoded(meta)
    is_newer = bool(re.match(_NEWER, version))
    # The longest go first, since those are the likeliest to be rare.
    words = sorted(words, key=len, reverse=True)
    stems = [_stems(word, language, keeps_accents=not is_newer) for word in words]
    rounds = itertools.zip_longest(*(_chunks_with(own, chunks) for own in stems))
    wanted = list(dict.fromkeys(filter(None, itertools.chain(*rounds))))[:_CHUNKS_MAX]
    files = [reader.index(f"{folder}index/{name}.pf_index") for name in wanted]
    entries = [entry for file in files for entry in _decoded(file)[0]]
    found = [_postings_of(own, entries, language) for own in stems]
    scores = _scores(found, pages, is_delta_coded=is_newer)
    best = sorted(scores, key=lambda page: (-scores[page], page))[:_PAGES_MAX]
    fragments = reader.index_each([f"{folder}fragment/{pages[n][0]}.pf_fragment" for n in best])
    return [json.loads(_content(fragment))["url"] for fragment in fragments if fragment]


def _language_among(languages: dict[str, Any], declared: str) -> str:
    """Return the index's language that matches the page's, else the one with most pages."""
    spellings = (declared.lower(), declared.lower().partition("-")[0])
    largest = max(languages, key=lambda name: languages[name]["page_count"])
    return next((name for name in spellings if name in languages), largest)


def _without_marks(word: str) -> str:
    """Return a word without combining marks, as Pagefind has it before stemming from 1.5 on."""
    letters = unicodedata.normalize("NFD", word)
    return "".join(letter for letter in letters if unicodedata.category(letter)[0] != "M")


def _stems(word: str, language: str, *, keeps_accents: bool) -> list[str]:
    """Return the stems that the index may list a word or its other forms under, the likeliest
    first.
    """
    folded = word if keeps_accents else _without_marks(word)
    found = {word, *possible_stems(word, language), *possible_stems(folded, language)}
    stems = set(map(_without_marks, found)) | (found if keeps_accents else set())
    return sorted(stems, key=lambda stem: (not folded.startswith(stem), len(stem), stem))


def _chunks_with(stems: list[str], chunks: list[Any]) -> list[str]:
    """Return the names of the chunks whose range of words may hold these stems.

    Pagefind cuts a chunk's first and last words to the letters that tell it from the next.
    """
    having = (
        name
        for stem in stems
        for first, last, name in chunks
        if first[: len(stem)] <= stem and stem[: len(last)] <= last
    )
    return list(dict.fromkeys(having))


def _postings_of(
    stems: list[str], entries: list[Any], language: str
) -> Iterator[tuple[Any, float]]:
    """Yield the lists of pages that have one word, each with a factor for how well it matches.

    An entry of the index is a stem, its postings, and from 1.5 on each accented spelling with its
    own.
    """
    starts = tuple(stem for stem in stems if len(stem) > 3)
    for listed, postings, *more in entries:
        checkpoint()
        bare = listed if listed.isascii() else _without_marks(listed)
        if bare.startswith(tuple(stems)):
            factor = 1 if bare in stems else _LONGER_WORD * bare.startswith(starts)
            yield postings, factor
            for spelling, own in more[0] if more else ():
                yield own, factor if possible_stems(spelling, language).isdisjoint(stems) else 1


def _scores(
    found: list[Iterator[tuple[Any, float]]], pages: list[Any], *, is_delta_coded: bool
) -> dict[int, float]:
    """Return each page's BM25 score by its number, with the weights that the index gives to
    headings.
    """
    scores: defaultdict[int, float] = defaultdict(float)
    mean_length = sum(page[1] for page in pages) / len(pages) or 1
    for word_postings in found:
        counts: defaultdict[int, float] = defaultdict(float)
        for postings, factor in word_postings:
            for page, count in _counts(postings, is_delta_coded=is_delta_coded) if factor else ():
                counts[page] += count * factor
        idf = math.log(1 + (len(pages) - len(counts) + 0.5) / (len(counts) + 0.5))
        for page, count in counts.items():
            scores[page] += idf * count / (count + 0.6 + 0.6 * pages[page][1] / mean_length)
    return scores


def _counts(postings: list[Any], *, is_delta_coded: bool) -> Iterator[tuple[int, float]]:
    """Yield the number of each page in the postings, with the word's weighted count there.

    Among the positions, a negative number sets the weight of those after it.
    """
    numbers = [posting[0] for posting in postings]
    pages = itertools.accumulate(numbers) if is_delta_coded else numbers
    for page, posting in zip(pages, postings, strict=True):
        checkpoint()
        weight, count = _BODY_WEIGHT, 0.0
        for position in posting[1]:
            weight = -position - 1 if position < 0 else weight
            count += weight / _BODY_WEIGHT * (position >= 0)
        yield page, count


def _content(file: Download | None) -> bytes:
    """Return a piece of the index without its prefix."""
    if not file or not file.body.startswith(_PREFIX):
        raise ValueError("a part of the index is missing")
    return file.body.removeprefix(_PREFIX)


def _decoded(file: Download | None) -> Any:
    """Return the data in a piece of the index that is CBOR."""
    import cbor2

    try:
        return cbor2.loads(_content(file))
    except cbor2.CBORDecodeError as error:
        raise ValueError("a part of the index is not CBOR") from error
