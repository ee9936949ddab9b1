"""The two kinds of `Retriever`: one asks an index, and one reads a few pages of a live site."""

import functools
import heapq
import itertools
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from docpeek.analysis.categories import PROGRAMMING_LANGUAGES
from docpeek.analysis.features import UnitFeatures, with_split_name
from docpeek.analysis.identifiers import looks_like_code
from docpeek.analysis.inverted_index import InvertedIndex
from docpeek.analysis.lexicon import Lexicon, WordTable
from docpeek.analysis.words import stem
from docpeek.fetching import hosts
from docpeek.fetching.derived import Provenance
from docpeek.fetching.download import is_page_link
from docpeek.model import roles, urls
from docpeek.model.entries import RoleFilter
from docpeek.model.errors import DocpeekError, Problem
from docpeek.model.query import checkpoint
from docpeek.search.candidates import SMALL_SOURCE_UNITS, PagesRead, PageTest, RetrievedUnits
from docpeek.search.page_selection import PageSelector, word_features
from docpeek.search.question import Question, parse_question
from docpeek.settings.reading import SEMANTIC, Switch
from docpeek.sites.context import Context
from docpeek.sites.indexed import AutomaticSite, IndexedSite
from docpeek.sites.live import LiveSite
from docpeek.sites.site import Site

if TYPE_CHECKING:
    from docpeek.meaning.embedder import Embedder
    from docpeek.meaning.scorer import SemanticScorer

# How many units an index gives:
_UNITS_BY_WORDS = 400
_UNITS_BY_MEANING = 120
_POSTINGS_MAX = 24_000  # the lengths of the posting lists that one search reads, together
# How many pages are read of a live site:
PAGES_MAX = 20
_SLOW_HOST_PAGES_MAX = 6
_PAGES_MIN = 4
_REQUESTS_MAX = 24  # with an empty cache, those for finding the site and its lists included


class Corpus:
    """The indexes that one search asks, as a `Vocabulary` whose pages are their units.

    A word then weighs the same on all these sites, so that their units can be ranked as one list.
    """

    def __init__(self, sites: Sequence[Site]) -> None:
        self._sites = [site for site in sites if isinstance(site, IndexedSite | AutomaticSite)]
        self._indexes = [site.index for site in self._sites]
        self.page_count = sum(index.unit_count for index in self._indexes)
        # How many units each index gives by words. Any one of them may have most of the best.
        self.quota = min(_UNITS_BY_WORDS, 40 + 2 * _UNITS_BY_WORDS // (len(self._indexes) or 1))
        self.question = functools.cache(self._question)

    def pages_with(self, word: str) -> int:
        return sum(index.units_with(stem(word)) for index in self._indexes)

    def spellings(self, word: str) -> list[str]:
        return sorted({each for index in self._indexes for each in index.spellings(word)})

    def lexicon_for(self, term: str) -> Lexicon:
        tables = [table for index in self._indexes for table in index.written]
        return Lexicon(term, tables, self._sites[0].record.language)

    def _question(self, term: str) -> Question:
        """Return the term's words. A site's own name counts only where there are others."""
        names = _site_names(self._sites[0])
        names = names.intersection(*map(_site_names, self._sites[1:]))
        return parse_question(term, self, self.lexicon_for(term), names)


class IndexRetriever:
    """Retrieves from an index: by words with SQLite's BM25, and by meaning with stored vectors."""

    def __init__(self, site: IndexedSite | AutomaticSite, corpus: Corpus) -> None:
        self._site, self.vocabulary, self.lexicon_for = site, corpus, corpus.lexicon_for
        self.pages = PagesRead(site, budget=None)

    def pages_with(self, term: str, most: int) -> list[str]:
        """Return the paths of the pages that are likeliest to have the term's words."""
        numbers = self._by_words(self.vocabulary.question(term), RoleFilter())
        units = self._site.index.features(numbers).values()
        return list(dict.fromkeys(unit.path for unit in units))[:most]

    def units(
        self, term: str, only: RoleFilter, is_foreign: PageTest, *, is_name: bool
    ) -> RetrievedUnits:
        """Return the units to rank. `is_name` means that the term surely names an object."""
        site, index, question = self._site, self._site.index, self.vocabulary.question(term)
        model = index.model if isinstance(site, IndexedSite) else None
        scorer = None if is_name else _semantic_scorer(question.text, site, model)
        stored = scorer.score_index(index) if scorer and index.model else {}
        nearest = heapq.nlargest(_UNITS_BY_MEANING, stored, key=stored.__getitem__)
        numbers = [*self._by_words(question, only), *nearest]
        if is_whole := bool(scorer) and self.vocabulary.page_count <= SMALL_SOURCE_UNITS:
            numbers += index.all_units()
        found = index.features(list(dict.fromkeys(numbers)))
        units = {n: unit for n, unit in found.items() if only.admits(unit.role, unit.domain)}
        # In a stored index, only a unit that says nothing lacks a vector.
        if stored and model:
            stored = {number: stored.get(number, 0.0) for number in units}
        places = {number: place for place, number in enumerate(units)}
        return RetrievedUnits(
            question,
            list(units.values()),
            site.coverage,
            lambda path: {"page_is_guide": urls.page_key(path) in site.names.guides},
            is_indexed=True,
            is_whole=is_whole,
            semantic_scorer=scorer,
            stored_similarity={at: stored[n] for n, at in places.items() if n in stored},
            nearest={places[number] for number in nearest if number in places},
            gap=site.gap,
        )

    def _by_words(self, question: Question, only: RoleFilter) -> list[int]:
        """Return the numbers of the best units for the question's words and their synonyms."""
        own = [stem for word in question.words for stem in word.own_stems]
        forms = {form for word in question.words for form in (*word.stems, *word.abbreviations)}
        own += self._site.index.compounds_of(forms)
        synonyms = (stem for word in question.words for stem in word.stems[1:])
        stems = self._rarest(own, _POSTINGS_MAX, 2) + self._rarest(synonyms, _POSTINGS_MAX // 6, 0)
        return self._site.index.best_units(stems, only, self.vocabulary.quota) if stems else []

    def _rarest(self, stems: Iterable[str], postings_max: int, least: int) -> list[str]:
        """Return as many of the rarest stems as have so many postings together, or `least` of them.

        Scoring costs time for each unit that has a word, and the commonest words say the least.
        """
        units_with = self._site.index.units_with
        counted = sorted((n, stem) for stem in set(stems) if (n := units_with(stem)))
        totals = itertools.accumulate(units for units, _ in counted)
        fitting = sum(total <= postings_max for total in totals)
        return [stem for _, stem in counted[: max(least, fitting)]]


class LiveRetriever:
    """Retrieves from a site without an index: a name's pages, or a remote site's likeliest."""

    def __init__(self, site: LiveSite) -> None:
        self._site = site
        self._pages_max = _SLOW_HOST_PAGES_MAX if hosts.interval(site.root) >= 1 else PAGES_MAX
        self.pages = PagesRead(site, self._pages_max)

    @property
    def vocabulary(self) -> InvertedIndex:
        return self._site.words.value

    def lexicon_for(self, term: str, more: Sequence[WordTable] = ()) -> Lexicon:
        return Lexicon(term, [*self.vocabulary.written, *more], self._site.record.language)

    def pages_with(self, term: str, most: int) -> list[str]:
        """Return the paths of the pages that are likeliest to have the term's words."""
        question = parse_question(term, self.vocabulary, self.lexicon_for(term))
        numbers = list(word_features(self.vocabulary, question))
        return [self.vocabulary.pages[number] for number in numbers[:most]]

    def units(
        self, term: str, only: RoleFilter, is_foreign: PageTest, *, is_name: bool
    ) -> RetrievedUnits:
        """Return the units to rank. `is_name` means that the term surely names an object."""
        site = self._site
        if is_name:  # it needs only its own page, which has been read
            gap = _gap(site.catalogue.provenance, site.coverage)
            question = parse_question(term, None, Lexicon(term))
            units, by_links = self.pages.units()
            return RetrievedUnits(question, units, site.coverage, by_links, gap=gap)
        index, names = self.vocabulary, _site_names(site)
        # Titles lack most words, so a word that is not among them need be no typo.
        has_text = index.coverage != "partial"
        lexicon = self.lexicon_for(term)
        question = parse_question(term, index, lexicon, names, corrects_typos=has_text)
        scorer = _semantic_scorer(question.text, site)
        selector = PageSelector(self.pages, index, question, is_foreign)
        typed = [lexicon.as_typed(word.spellings[0]) for word in question.words]
        has_search_index = self._read_first(typed, only, selector)
        selector.read_pages(needs_words=not scorer)
        coverage = "catalogue" if has_search_index else index.coverage
        coverage = "full" if self._has_requested_all() else coverage
        read = self.pages.by_key.values()
        lexicon = self.lexicon_for(term, [page.written for page in read])
        if not has_text:  # the pages know more words than titles do
            words, is_code = _PageVocabulary([p.features for p in read]), looks_like_code(term)
            question = parse_question(term, words, lexicon, names, corrects_typos=not is_code)
        elif lexicon.has_languages:  # a search index has only the stems of the pages' words
            question = parse_question(term, index, lexicon, names)
        units, by_links = self.pages.units()
        return RetrievedUnits(
            question,
            [with_split_name(unit, index.splits) for unit in units],
            coverage,
            lambda path: selector.features_for_units(path) | by_links(path),
            is_whole=coverage == "full",
            semantic_scorer=scorer,
            gap=_gap(site.words.provenance, coverage),
        )

    def _read_first(self, words: Sequence[str], only: RoleFilter, selector: PageSelector) -> bool:
        """Set the budget, and read the pages that are needed whatever their rank.

        Return whether the site has a search index in pieces, whose answer is read first of all.
        """
        names, read = self._site.names, self.pages.read
        suggested = self._site.pages_for(words)
        self.pages.budget = budget = self._budget_after(*suggested.provenance.fingerprints)
        read(suggested.value or [])
        if only.is_set and only.role != roles.SECTION:
            with_role = {entry.path for entry in names if only.admits(entry.role, entry.domain)}
            read([path for path in selector.with_words() if path in with_role][: budget // 2])
        if names.members and self.vocabulary.page_count > budget and not names.guides:
            # Any page may define the member, so the types that the front page presents get a turn.
            read(["", *selector.best_unread()[: budget // 2]])
            read(self._front_page_links())
        return suggested.value is not None

    def _budget_after(self, *files: str) -> int:
        """Return how many pages may be read, after these files and the site's own lists.

        The files count whether or not they were cached, so the cache cannot change an answer.
        """
        site = self._site
        used = {
            *site.detected_by,
            *site.catalogue.provenance.fingerprints,
            *site.words.provenance.fingerprints,
            *files,
        }
        room = _REQUESTS_MAX - sum(map(urls.is_remote, used))
        # Where the lists alone are past the limit, a poor answer would not make up for that.
        return min(self._pages_max, room) if room >= _PAGES_MIN else self._pages_max

    def _has_requested_all(self) -> bool:
        """Return whether every page was requested that is listed, or that links have revealed."""
        names, read = self._site.names, self.pages.by_key.values()
        links = () if names.complete else (path for page in read for path in page.links)
        linked = [p for p in links if is_page_link(p) and urls.page_key(p) not in names.listings]
        return self.pages.requested.issuperset(
            map(urls.page_key, [*self.vocabulary.pages, *linked])
        )

    def _front_page_links(self) -> list[str]:
        """Return the pages that the front page links to, the most often linked first."""
        links = front.links if (front := self.pages.by_key.get("")) else {}
        paths = (path for path in links if path == urls.page_key(path))
        return sorted(paths, key=lambda path: -len(links[path]))


Retriever = IndexRetriever | LiveRetriever  # both have the same public methods


def retriever_for(site: Site, corpus: Corpus) -> Retriever:
    if isinstance(site, IndexedSite | AutomaticSite):
        return IndexRetriever(site, corpus)
    assert isinstance(site, LiveSite)
    return LiveRetriever(site)


class _PageVocabulary:
    """The `Vocabulary` of the pages that were read, for a site that publishes only titles."""

    def __init__(self, pages: Sequence[Sequence[UnitFeatures]]) -> None:
        self._texts = ["".join(unit.title + unit.body for unit in units) for units in pages]
        self.page_count = len(pages)

    def pages_with(self, word: str) -> int:
        needle = f" {stem(word)} "
        return sum(needle in text for text in self._texts)

    def spellings(self, word: str) -> list[str]:
        checkpoint()
        return sorted({each for text in self._texts for each in text.split() if each[0] == word[0]})


def _gap(provenance: Provenance, coverage: str) -> Problem | None:
    """Return the failure that left the site's lists unfinished, unless every page was read."""
    return provenance.failures[-1] if provenance.is_cut_short and coverage != "full" else None


def _site_names(site: Site) -> set[str]:
    """Return what a question may call the site's project or its programming language."""
    project = re.sub(r"\s*\(.*| v?\d.*", "", site.project.lower()).strip()  # without a version
    first = project.partition(" ")[0]
    names = {project, first, first.replace(".", ""), first.partition(".")[0]}  # node.js, nodejs
    if long_name := re.fullmatch(r"\w\S*[/:]([\w.-]+)", re.sub(r"[/.]v\d+$", "", project)):
        names.add(long_name[1])  # as `cobra` is of `github.com/spf13/cobra`
    language = PROGRAMMING_LANGUAGES.get(site.names.written_in, ())
    return {name for name in names if len(name) > 1}.union(language)


def load_model(context: Context, stored_model: str | None = None) -> "Embedder | None":
    """Return the model if the query goes by meaning: the flag is on, or an index has vectors.

    Stored vectors decide the model. If it cannot be loaded, warn and return None.
    """
    settings, query = context.settings, context.query
    is_wanted = stored_model or settings.flags[SEMANTIC].value == Switch.ON
    if not is_wanted or any(warning.code == "semantic-unavailable" for warning in query.warnings):
        return None
    try:
        from docpeek.meaning.scorer import embedder_for

        return embedder_for(stored_model or settings.semantic_model, context)
    except DocpeekError as error:
        query.warn(Problem("semantic-unavailable", f"This answer is by words alone. {error}"))
        return None


def _semantic_scorer(
    question: str, site: Site, stored_model: str | None = None
) -> "SemanticScorer | None":
    if not (embedder := load_model(site.context, stored_model)):
        return None
    from docpeek.meaning.scorer import SemanticScorer

    return SemanticScorer(site, embedder, question)
