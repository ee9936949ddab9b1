"""A small sentence-embedding model, run with ONNX Runtime on the CPU."""

import os
from collections.abc import Sequence
from pathlib import Path

from docpeek.model.errors import DocpeekError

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

_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_TOKENS_MAX = 128


class Embedder:
    def __init__(self, name: str, weights: str, tokenizer: str) -> None:
        self.name = name
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # callers run batches side by side, which scales better
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            weights, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = {given.name for given in self._session.get_inputs()}
        reader = tokenizers.Tokenizer.from_file(tokenizer)
        reader.truncation, reader.padding = tokenizers.Truncation(_TOKENS_MAX), None
        self._tokenizer = reader.compile()

    def tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(text).ids

    def embed(self, batch: Sequence[list[int]]) -> NDArray[numpy.float32]:
        """One unit vector for each list of tokens: the mean of the model's outputs."""
        ids = numpy.zeros((len(batch), max(map(len, batch))), numpy.int64)
        mask = numpy.zeros_like(ids)
        for row, tokens in enumerate(batch):
            ids[row, : len(tokens)], mask[row, : len(tokens)] = tokens, 1
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": numpy.zeros_like(ids)}
        outputs = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        sums = (outputs * mask[:, :, None].astype(numpy.float32)).sum(axis=1)
        vectors: NDArray[numpy.float32] = sums / numpy.linalg.norm(
            sums, axis=1, keepdims=True
        ).clip(1e-9)
        return vectors


def load_embedder(name: str, *, download: bool) -> Embedder:
    """The model in a folder or on the Hugging Face hub. Only `download` allows a request."""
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
            "setting semantic-model, then run docpeek index --semantic.",
            code="semantic-unavailable",
        ) from error


def _from_hub(name: str, files: Sequence[str], download: bool) -> str:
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
