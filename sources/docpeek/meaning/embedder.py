"""A small sentence-embedding model, run with ONNX Runtime on the CPU."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from docpeek.model.errors import DocpeekError

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime reads it when it is imported

try:
    import numpy
    import onnxruntime
    import tokenizers
    from numpy.typing import NDArray
except ImportError as error:
    raise DocpeekError(
        "Semantic search needs the optional extra `semantic`. "
        'In the folder that docpeek was installed from, run: pip install ".[semantic]"',
        code="semantic-unavailable",
    ) from error

# Where a model may keep its weights, the preferred file first
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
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
    folder = Path(os.path.expanduser(name))
    try:
        if folder.is_dir():
            weights = next(
                (folder / file for file in _WEIGHTS if (folder / file).is_file()),
                folder / _WEIGHTS[-1],
            )
            return Embedder(str(folder.resolve()), str(weights), str(folder / _TOKENIZER))
        return Embedder(
            name, _from_hub(name, _WEIGHTS[:2], download), _from_hub(name, [_TOKENIZER], download)
        )
    except Exception as error:  # these libraries raise plain Exception
        raise DocpeekError(
            f"The model {name} cannot be loaded ({str(error).strip().splitlines()[0]}). Check the "
            "setting semantic-model, then run docpeek set-feature-flag semantic on.",
            code="semantic-unavailable",
        ) from error


def _from_hub(name: str, files: Sequence[str], download: bool) -> str:
    """Return the local path of the first of the files that is cached, or else that the hub has."""
    import huggingface_hub

    for file in files:
        if isinstance(path := huggingface_hub.try_to_load_from_cache(name, file), str):
            return path
    if not download:
        raise FileNotFoundError("it has not been downloaded")
    *preferred, last = files
    for file in preferred:
        try:
            return str(huggingface_hub.hf_hub_download(name, file))
        except huggingface_hub.errors.EntryNotFoundError:
            continue
    return str(huggingface_hub.hf_hub_download(name, last))
