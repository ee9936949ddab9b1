"""How near in meaning a question is to the texts of a site."""

import marshal
from collections import defaultdict
from collections.abc import Sequence

from docpeek.fetching.cache import digest
from docpeek.meaning.embedder import Matrix, load_embedder, matrix_of
from docpeek.model.problems import Problem
from docpeek.model.query import checkpoint
from docpeek.sites.site import Site
from docpeek.storage.index_file import IndexFile

_MODEL_BYTES = 100 * 2**20
_KEPT_MAX = 4000  # vectors of one page; its edits would add to them for ever


class Likeness:
    """Importing this module, or making one of these, fails if the extra or the model is missing."""

    def __init__(self, site: Site, model: str, question: str) -> None:
        self._site, self._loaded = site, site.context.embeddings
        self._embedder = self._loaded.recall(
            model, lambda: load_embedder(model, download=False), lambda _: _MODEL_BYTES
        )
        self._question = matrix_of(self._embedder.embed([question]))[0]

    def to_units(self, index: IndexFile) -> dict[int, float]:
        """By their numbers, of the units that have vectors. Of several, the nearest counts."""

        def load() -> tuple[list[int], Matrix]:
            units, vectors = index.vectors()
            return units, matrix_of(vectors)

        units, matrix = self._loaded.recall(index, load, lambda v: index.memory + v[1].nbytes)
        if not units:
            return {}
        if matrix.shape[1] != len(self._question):  # they were imported before the model came
            root = self._site.root
            message = f"The vectors of {root} do not fit their model. Run docpeek index again."
            self._site.context.query.warn(Problem("semantic-unavailable", message, root))
            return {}
        order = (nearness := matrix @ self._question).argsort()
        return dict(zip([units[n] for n in order.tolist()], nearness[order].tolist(), strict=True))

    def to_texts(self, texts: Sequence[tuple[str, str]]) -> list[float]:
        """Each text comes after its page's path, under which its vector is cached."""
        checkpoint()
        kept = {path: self._kept(path) for path in {path for path, _ in texts}}
        new = list(dict.fromkeys((p, text) for p, text in texts if digest(text) not in kept[p]))
        added: defaultdict[str, dict[str, bytes]] = defaultdict(dict)
        for (path, text), vector in zip(
            new, self._embedder.embed([t for _, t in new]), strict=True
        ):
            added[path][digest(text)] = vector
        for path, vectors in added.items():
            old, kept[path] = kept[path], kept[path] | vectors
            self._keep(path, kept[path] if len(old) < _KEPT_MAX else vectors)
        matrix = matrix_of([kept[path][digest(text)] for path, text in texts])
        return [float(value) for value in matrix @ self._question] if texts else []

    def _kept(self, path: str) -> dict[str, bytes]:
        stored = self._site.context.fetcher.cache.read(self._key(path))
        return dict(marshal.loads(stored[1])) if stored else {}

    def _keep(self, path: str, vectors: dict[str, bytes]) -> None:
        fetcher, url = self._site.context.fetcher, self._site.url(path)
        if fetcher.copies.may_store_from(url):
            header = {"url": url, "root": self._site.root}
            fetcher.cache.write(self._key(path), header, marshal.dumps(vectors))

    def _key(self, path: str) -> str:
        return f"vectors {self._embedder.name} {self._site.url(path)}"
