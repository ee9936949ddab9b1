"""A small sentence-embedding model, run with ONNX Runtime on the CPU."""

import functools
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from docpeek.meaning.model_files import ModelFiles, fetch_files, local_files, unavailable
from docpeek.model.errors import DocpeekError

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime reads it when it is imported

try:
    import numpy
    import onnxruntime
    import tokenizers
    from numpy.typing import NDArray
except ImportError as error:
    raise DocpeekError(
        f"Searching by meaning needs ONNX Runtime, which cannot be loaded here ({error}). "
        'If your system has a build of it, run: pip install "docpeek[semantic]". '
        "To go without: docpeek set-feature-flag semantic off",
        code="semantic-unavailable",
    ) from error

_TOKENS_MAX = 128

Matrix = NDArray[numpy.float32]


class Embedder:
    """Turns texts into vectors, given the paths of a model's weights and of its tokenizer."""

    def __init__(self, name: str, weights: str, tokenizer: str) -> None:
        self.name = name
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a thread for each text scales better
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            weights, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = {given.name for given in self._session.get_inputs()}
        reader = tokenizers.Tokenizer.from_file(tokenizer)
        reader.truncation, reader.padding = tokenizers.Truncation(_TOKENS_MAX), None
        self._tokenizer = reader.compile()
        self.embed_question = functools.lru_cache(maxsize=8)(self._embed_one)  # each site asks

    def embed(self, texts: Sequence[str]) -> list[bytes]:
        """Return a vector of length 1 for each text, as 16-bit floats."""
        if len(texts) < 2:
            return list(map(self._embed_one, texts))
        with ThreadPoolExecutor(min(len(texts), os.cpu_count() or 1)) as threads:
            return list(threads.map(self._embed_one, texts))

    def _embed_one(self, text: str) -> bytes:
        """Return the normalized mean of the text's token vectors.

        Batches are hardly faster, and in a quantized model their texts would affect one another.
        """
        ids = numpy.array([self._tokenizer.encode(text).ids or [0]], numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        outputs = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        total = outputs[0].sum(axis=0)
        return bytes((total / max(numpy.linalg.norm(total), 1e-9)).astype("<f2").tobytes())


def matrix_of(vectors: Sequence[bytes]) -> Matrix:
    """Return vectors from `Embedder.embed` as the rows of a matrix."""
    data = numpy.frombuffer(b"".join(vectors), "<f2")
    return data.reshape(len(vectors), -1 if vectors else 0).astype(numpy.float32)


def load_embedder(name: str, *, download: bool) -> Embedder:
    """Load the model from a folder or the Hugging Face hub. Only `download` allows a request."""
    if not (files := local_files(name) or (download and fetch_files(name))):
        raise unavailable(name, "it has not been fetched")
    return embedder_of(files)


def embedder_of(files: ModelFiles) -> Embedder:
    try:
        return Embedder(*files)
    except Exception as error:  # these libraries raise plain Exception
        raise unavailable(files.name, error) from error
