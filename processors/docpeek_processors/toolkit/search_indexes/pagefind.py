"""Pagefind: a list of chunks, a chunk for each range of words, and a fragment for each page."""

import itertools
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from docpeek.plugin import Download, Reader, checkpoint, urls

_VERSIONS = r"1\.[0-6]\.\d+.*"  # postings have changed in a minor version, with no other sign
_ADDING_UP = r"1\.[5-6]\."  # from here on, a page's number is added to the one before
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
    stems = _stems(words, language)
    wanted = (
        name for stem in stems for first, last, name in chunks if first[: len(stem)] <= stem <= last
    )
    files = [f"{folder}index/{name}.pf_index" for name in list(dict.fromkeys(wanted))[:_CHUNKS_MAX]]
    known = {word[0]: word[1] for file in files for word in _decoded(reader.index(file))[0]}
    scores = _scores(stems, known, pages, adds_up=bool(re.match(_ADDING_UP, version)))
    best = sorted(scores, key=lambda page: (-scores[page], page))[:_PAGES_MAX]
    fragments = reader.index_each([f"{folder}fragment/{pages[n][0]}.pf_fragment" for n in best])
    return [json.loads(_content(fragment))["url"] for fragment in fragments if fragment]


def _language_among(languages: dict[str, Any], stated: str) -> str:
    spellings = (stated.lower(), stated.lower().partition("-")[0])
    largest = max(languages, key=lambda name: languages[name]["page_count"])
    return next((name for name in spellings if name in languages), largest)


def _stems(words: Sequence[str], language: str) -> list[str]:
    """The longest first, since those are the likeliest to be rare."""
    import Stemmer

    try:
        stems = Stemmer.Stemmer(language.partition("-")[0]).stemWords(words)
    except KeyError:  # Pagefind leaves such a language unstemmed too
        stems = words
    return sorted(dict.fromkeys(stems), key=len, reverse=True)


def _scores(
    stems: list[str], known: dict[str, Any], pages: list[Any], *, adds_up: bool
) -> dict[int, float]:
    """BM25, with the weights that the index gives to headings."""
    scores: defaultdict[int, float] = defaultdict(float)
    typical = sum(page[1] for page in pages) / len(pages) or 1
    for stem in stems:
        counts: defaultdict[int, float] = defaultdict(float)
        for word in (w for w in known if w == stem or (len(stem) > 3 and w.startswith(stem))):
            for page, count in _counts(known[word], adds_up=adds_up):
                counts[page] += count * (1 if word == stem else _LONGER_WORD)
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
