"""Scores a site's texts by the cosine similarity of their embeddings to a question's."""

import functools
import marshal
from collections import defaultdict
from collections.abc import Sequence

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
        context, name = self._site.context, self._embedder.name
        # One call keeps every core busy, and the next may need many of the same vectors.
        with context.fetcher.locks.hold(f"vectors {name}", self._site.root, context.query):
            vectors = self._vectors_of(texts)
        return [float(value) for value in matrix_of(vectors) @ self._question] if texts else []

    def _vectors_of(self, texts: Sequence[tuple[str, str]]) -> list[bytes]:
        checkpoint()
        cached = {path: self._cached(path) for path in {path for path, _ in texts}}
        new = list(dict.fromkeys((p, text) for p, text in texts if digest(text) not in cached[p]))
        embedded = self._embedder.embed([text for _, text in new])
        added: defaultdict[str, dict[str, bytes]] = defaultdict(dict)
        for (path, text), vector in zip(new, embedded, strict=True):
            added[path][digest(text)] = vector
        for path, vectors in added.items():
            has_room = len(cached[path]) < _CACHED_VECTORS_MAX
            cached[path] |= vectors
            self._write_cache(path, cached[path] if has_room else vectors)
        return [cached[path][digest(text)] for path, text in texts]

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
