"""Scores a site's texts by the cosine similarity of their embeddings to a question's."""

import contextlib
import functools
import marshal
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence

from docpeek.fetching.cache import digest
from docpeek.meaning.embedder import Embedder, Matrix, embedder_of, matrix_of
from docpeek.meaning.model_files import files_for_query
from docpeek.model.errors import Problem
from docpeek.model.query import checkpoint
from docpeek.sites.context import Context
from docpeek.sites.site import Site
from docpeek.storage.index_file import IndexFile
from docpeek.storage.search_tables import SearchTables

_MODEL_BYTES = 100 * 2**20
_FEW_TEXTS = 40  # waiting for another query would take longer than embedding so many
_CACHED_VECTORS_MAX = 4000  # of one page, whose edits would otherwise add to them for ever


def embedder_for(model: str, context: Context) -> Embedder:
    """Return a model, which the process loads once. It is fetched first if need be."""
    fetcher = context.fetcher
    with fetcher.locks.hold(f"model {model}", model, context.query):
        return context.embeddings.get_or_make(
            model, lambda: embedder_of(files_for_query(model, fetcher)), lambda _: _MODEL_BYTES
        )


class SemanticScorer:
    """Compares one question with an index's stored vectors, or with texts that it embeds."""

    def __init__(self, site: Site, embedder: Embedder, question: str) -> None:
        self._site, self._loaded, self._embedder = site, site.context.embeddings, embedder
        self._cached = functools.cache(self._read_cache)
        self._question = matrix_of([embedder.embed_question(question)])[0]

    def score_index(self, index: SearchTables) -> dict[int, float]:
        """Map the number of each unit that has vectors to the similarity of its nearest one."""

        def load() -> tuple[list[int], Matrix]:
            units, vectors = index.vectors()
            return units, matrix_of(vectors)

        if isinstance(index, IndexFile):  # it never changes, and may have very many
            units, matrix = self._loaded.get_or_make(
                index, load, lambda v: index.memory + v[1].nbytes
            )
        else:
            units, matrix = load()
        if not units:
            return {}
        if matrix.shape[1] != len(self._question):  # they were imported before the model came
            root = self._site.root
            message = f"The vectors of {root} do not fit their model. Run docpeek index again."
            self._site.context.query.warn(Problem("semantic-unavailable", message, root))
            return {}
        order = (scores := matrix @ self._question).argsort()  # so a unit's best is entered last
        return dict(zip([units[n] for n in order.tolist()], scores[order].tolist(), strict=True))

    def score_texts(self, texts: Sequence[tuple[str, str]]) -> list[float]:
        """Return the similarity of each text, which is given after the path of its page.

        Vectors are cached page by page, so only the texts that are new are embedded.
        """
        if self._lacking(texts):
            with self._turn() if len(texts) > _FEW_TEXTS else contextlib.nullcontext():
                self._embed(self._lacking(texts))
        vectors = [self._cached(path)[digest(text)] for path, text in texts]
        return [float(value) for value in matrix_of(vectors) @ self._question] if texts else []

    @contextlib.contextmanager
    def _turn(self) -> Iterator[None]:
        """Wait until no other query of this process embeds many texts, which takes every core.

        Like a server's queue, this wait has a deadline of its own, and takes none of the query's.
        """
        context, key = self._site.context, f"vectors {os.getpid()}"
        left = context.query.time_left
        waiting = context.query.aside(context.settings.deadline_seconds)
        with context.fetcher.locks.hold(key, self._site.root, waiting):
            context.query.extend(left)
            self._cached.cache_clear()  # the others may have embedded many of the same
            yield

    def _lacking(self, texts: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
        distinct = dict.fromkeys(texts)
        return [(path, text) for path, text in distinct if digest(text) not in self._cached(path)]

    def _embed(self, texts: Sequence[tuple[str, str]]) -> None:
        """Add the vectors of some texts to those of their pages."""
        checkpoint()
        embedded = self._embedder.embed([text for _, text in texts])
        added: defaultdict[str, dict[str, bytes]] = defaultdict(dict)
        for (path, text), vector in zip(texts, embedded, strict=True):
            added[path][digest(text)] = vector
        for path, vectors in added.items():
            has_room = len(cached := self._cached(path)) < _CACHED_VECTORS_MAX
            cached |= vectors
            self._write_cache(path, cached if has_room else vectors)

    def _read_cache(self, path: str) -> dict[str, bytes]:
        """Return a page's cached vectors, by the digests of their texts."""
        stored = self._site.context.fetcher.cache.read(self._cache_key(path))
        return dict(marshal.loads(stored[1])) if stored else {}

    def _write_cache(self, path: str, vectors: dict[str, bytes]) -> None:
        fetcher, url = self._site.context.fetcher, self._site.url(path)
        if fetcher.copies.may_store_from(url):
            header = {"url": url, "root": self._site.root}
            fetcher.cache.write(self._cache_key(path), header, marshal.dumps(vectors))

    def _cache_key(self, path: str) -> str:
        return f"vectors {self._embedder.name} {self._site.url(path)}"
