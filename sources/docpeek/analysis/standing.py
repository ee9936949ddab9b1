"""What a site's catalogue tells of each page's worth, before any page is read."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from docpeek.analysis.topics import language_of, topic_of
from docpeek.analysis.words import analyse, stem
from docpeek.model import urls
from docpeek.model.entries import SiteEntry
from docpeek.model.query import checkpoint

Named = tuple[SiteEntry, Sequence[str]]  # an entry, and the parts of its name if it is an object


class Standing(NamedTuple):
    """Counts are given as their logarithms."""

    subject: str  # the stems of its path and its title
    language: str  # of its objects
    topic: str  # why it is seldom wanted, if it is
    objects: float
    headings: float
    renown: float  # the pages that name its outermost object
    plainness: float  # the pages that have the name of one of its objects, on average
    depth: float  # the parts of its objects' names, on average


def standings_of(
    pages: Sequence[str], entries: Iterable[Named], pages_by_stem: Mapping[str, int]
) -> list[Standing]:
    by_path: defaultdict[str, list[Named]] = defaultdict(list)
    for named in entries:
        by_path[named[0].path].append(named)
    by_key = {urls.page_key(path): found for path, found in by_path.items()}
    return [_standing(path, by_key.get(urls.page_key(path), []), pages_by_stem) for path in pages]


def path_words(path: str) -> str:
    return re.sub(r"\.\w+$|%..", " ", path)


def _standing(path: str, own: Sequence[Named], pages_by_stem: Mapping[str, int]) -> Standing:
    def spread(name: Sequence[str]) -> float:
        return math.log1p(pages_by_stem.get(stem(name[-1].lower().strip("_")), 0))

    checkpoint()
    whole = [entry for entry, _ in own if not entry.anchor]
    title = next((entry.title or entry.name for entry in whole if entry.is_heading), "")
    names = [parts for _, parts in own if parts]
    return Standing(
        analyse(f"{path_words(path)} {title}"),
        language_of(entry.domain for entry, _ in own),
        "" if any(entry.is_object for entry in whole) else topic_of(path),
        objects=math.log1p(len(names)),
        headings=math.log1p(len(own) - len(names)),
        renown=spread(min(names, key=len)) if names else 0.0,
        plainness=sum(map(spread, names)) / (len(names) or 1),
        depth=sum(map(len, names)) / (len(names) or 1),
    )
