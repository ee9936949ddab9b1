"""Finds the files of an embedding model, and fetches them from the Hugging Face hub once."""

import logging
import os
import threading
import time
from concurrent.futures import Future, wait
from pathlib import Path
from typing import NamedTuple

from docpeek.fetching.fetcher import Fetcher
from docpeek.model.errors import DocpeekError, Problem
from docpeek.model.query import POLL_SECONDS

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # the hub's client reads it when imported

# Where a model may keep its weights, the preferred file first
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_REPLY_SECONDS = 4  # a hub that takes longer to answer at all counts as unreachable
_RETRY_SECONDS = 3600  # after a failure, questions do not wait for the hub again this soon
_FETCH_NOW = "To fetch it, run docpeek set-feature-flag semantic on."
_ADVICE = "Check the setting semantic-model, then run docpeek set-feature-flag semantic on."


class ModelFiles(NamedTuple):
    """The paths of a model's weights and tokenizer, and the name under which its vectors go."""

    name: str
    weights: str
    tokenizer: str


def unavailable(name: str, reason: object, advice: str = _ADVICE) -> DocpeekError:
    """Return the error that a model cannot be used."""
    cause = "".join(str(reason).strip().splitlines()[:1]) or type(reason).__name__
    message = f"The model {name} cannot be loaded ({cause}). {advice}"
    return DocpeekError(message, code="semantic-unavailable")


def local_files(name: str) -> ModelFiles | None:
    """Return the files of a model that is a folder or has been fetched, and otherwise None."""
    folder = Path(os.path.expanduser(name))
    if os.path.isdir(folder):
        return ModelFiles(str(folder.resolve()), str(_weights_in(folder)), str(folder / _TOKENIZER))
    # The hub's cache is read by its documented layout: its client takes 0.12 s to import.
    from huggingface_hub.constants import HF_HUB_CACHE

    kept = Path(HF_HUB_CACHE, "--".join(["models", *name.split("/")]))
    try:
        folder = kept / "snapshots" / (kept / "refs" / "main").read_text().strip()
    except (OSError, ValueError):
        return None
    weights, tokenizer = _weights_in(folder), folder / _TOKENIZER
    is_whole = os.path.isfile(weights) and os.path.isfile(tokenizer)
    return ModelFiles(name, str(weights), str(tokenizer)) if is_whole else None


def _weights_in(folder: Path) -> Path:
    paths = [folder / each for each in _WEIGHTS]
    return next(filter(os.path.isfile, paths), paths[-1])


def fetch_files(name: str, has_replied: threading.Event | None = None) -> ModelFiles:
    """Download a model, however long that takes. `has_replied` is set once the hub has."""
    import huggingface_hub as hub
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    logging.getLogger(hub.__name__).setLevel(logging.ERROR)
    try:
        # Unlike a download, this does not try again and again.
        hub.get_hf_file_metadata(hub.hf_hub_url(name, _TOKENIZER), timeout=_REPLY_SECONDS)
        if has_replied:
            has_replied.set()
        tokenizer = hub.hf_hub_download(name, _TOKENIZER)
        try:
            return ModelFiles(name, hub.hf_hub_download(name, _WEIGHTS[0]), tokenizer)
        except hub.errors.EntryNotFoundError:
            return ModelFiles(name, hub.hf_hub_download(name, _WEIGHTS[1]), tokenizer)
    except Exception as error:  # the hub's client raises errors of many kinds
        advice = f"Check the network and the setting semantic-model. {_FETCH_NOW}"
        raise unavailable(name, error, advice) from error


def files_for_query(name: str, fetcher: Fetcher) -> ModelFiles:
    """Return a model's files. If need be they are fetched, in at most half of the query's time."""
    query, key = fetcher.query, f"model {name}"
    if files := local_files(name):
        return files
    if fetcher.offline:
        raise unavailable(name, "it has not been fetched")
    failure = None if fetcher.refresh else fetcher.cache.header(key)
    if failure and time.time() < failure["made"] + _RETRY_SECONDS:
        raise DocpeekError(failure["message"], code="semantic-unavailable")
    query.report_progress(f"Fetching the model {name}, once")
    try:
        files = _fetched_in_time(name, fetcher)
    except DocpeekError as error:
        fetcher.cache.write(key, {"url": name, "made": time.time(), "message": str(error)}, b"")
        raise
    message = (
        f"The model {name} was fetched, once, to search by meaning. "
        "To search by words alone: docpeek set-feature-flag semantic off"
    )
    query.warn(Problem("model-fetched", message))
    return files


def _fetched_in_time(name: str, fetcher: Fetcher) -> ModelFiles:
    """Wait for a download. One that is too slow goes on for as long as the process does."""
    query, has_replied, download = fetcher.query, threading.Event(), Future[ModelFiles]()

    def fetch() -> None:
        try:
            download.set_result(fetch_files(name, has_replied))
        except DocpeekError as error:
            download.set_exception(error)

    threading.Thread(target=fetch, daemon=True).start()
    start, reserve = time.monotonic(), query.share_of_time(0.5)
    while not wait([download], POLL_SECONDS).done:
        query.check_waiting(name)
        is_silent = not has_replied.is_set() and time.monotonic() > start + _REPLY_SECONDS + 1
        if is_silent or query.time_left < reserve:
            raise unavailable(name, "it could not be fetched in time", _FETCH_NOW)
    return download.result()
