"""The sentence model all-MiniLM-L6-v2, as an encoder. It needs the extra `sentences`."""

import functools
import importlib
import os
import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from labile_core.errors import LabileError, quote

DIMENSIONS = 384
FOLDER_VARIABLE = "LABILE_MINILM"
# The makers' own, and then a well-known conversion of the same weights.
REPOSITORIES = ("sentence-transformers/all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2")
MOST_CACHED = 20_000  # About 30 MB.

_NETWORK, _TOKENIZER = "onnx/model.onnx", "tokenizer.json"
_MOST_TOKENS = 256  # Where the makers cut a text.
ANSWER_S = 10
_loading = threading.Lock()

Vectors = NDArray[np.float32]


def _unlock() -> None:
    """The thread that held the lock is not in a forked process."""
    global _loading
    _loading = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unlock)


def encode(texts: Sequence[str]) -> Vectors:
    """Return a unit vector for each text, one to a row. The first call may download 90 MB."""
    listed = isinstance(texts, Collection) and not isinstance(texts, str)
    if not listed or not all(isinstance(text, str) for text in texts):
        raise LabileError(f"Expected a list of texts, not {quote(texts)}.")
    folder = os.environ.get(FOLDER_VARIABLE, "")
    if not _model.cache_info().currsize:
        _library("onnxruntime")  # Without it, a download would be for nothing.
        _located(folder)  # Any download comes first, so that no other thread waits for the network.
    with _loading:
        vector = _model(folder)
    return np.array([vector(text) for text in texts], np.float32).reshape(-1, DIMENSIONS)


@functools.lru_cache(maxsize=1)
def _model(folder: str) -> Callable[[str], Vectors]:
    onnxruntime, tokenizers = _library("onnxruntime"), _library("tokenizers")
    onnxruntime.disable_telemetry_events()  # On Windows, or if it was imported before.
    network, vocabulary = _located(folder)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Sums keep one order, and idle threads do not spin.
    try:
        tokenizer = _unpadded(tokenizers, vocabulary)
        session = onnxruntime.InferenceSession(str(network), options, ["CPUExecutionProvider"])
    except Exception as error:  # Neither library has a base class for its errors.
        raise LabileError(f"Cannot load {network} with {vocabulary}: {error}") from None
    if session.get_outputs()[0].shape[-1] != DIMENSIONS:
        raise LabileError(f"{network} is not all-MiniLM-L6-v2, which has {DIMENSIONS} dimensions.")
    wanted = [each.name for each in session.get_inputs()]

    # One text at a time: a batch would change the last bits, and with them a replay.
    @functools.lru_cache(maxsize=MOST_CACHED)
    def vector(text: str) -> Vectors:
        tokens = tokenizer.encode(text.encode(errors="replace").decode())  # Lone surrogates.
        inputs = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        states = session.run(None, {name: np.array([inputs[name]], np.int64) for name in wanted})
        mean: Vectors = states[0][0].mean(axis=0)
        return mean / np.float32(np.linalg.norm(mean))

    return vector


def _library(name: str) -> Any:
    # Each reads its variable as it is imported, and would otherwise report to its makers.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise LabileError(
            f'The encoder minilm needs {error.name}. Install it with: pip install ".[sentences]"'
        ) from None


def _unpadded(tokenizers: Any, vocabulary: Path) -> Any:
    tokenizer = tokenizers.Tokenizer.from_file(str(vocabulary))
    if not hasattr(tokenizer, "compile"):  # Before tokenizers 1.0.
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MOST_TOKENS)
        return tokenizer
    tokenizer.padding = None
    tokenizer.truncation = tokenizers.Truncation(max_length=_MOST_TOKENS)
    return tokenizer.compile()


def _located(folder: str) -> tuple[Path, Path]:
    return _in_folder(Path(folder).expanduser()) if folder else _from_hub()


def _in_folder(folder: Path) -> tuple[Path, Path]:
    networks = [path for path in (folder / _NETWORK, folder / "model.onnx") if path.is_file()]
    if not networks or not (folder / _TOKENIZER).is_file():
        raise LabileError(
            f"{FOLDER_VARIABLE} names {folder}, which has no "
            f"{_TOKENIZER if networks else f'model.onnx or {_NETWORK}'}."
        )
    return networks[0], folder / _TOKENIZER


def _from_hub() -> tuple[Path, Path]:
    hub, endpoint = _library("huggingface_hub"), _library("huggingface_hub.constants").ENDPOINT
    try:
        # What is on the disk comes first, so a model once had needs no network and never changes.
        with suppress(FileNotFoundError):
            return _from_any_repository(hub, on_disk=True)
        # A download would try a silent network for minutes. Any answer to this will do.
        hub.get_session().head(endpoint, timeout=ANSWER_S)
        return _from_any_repository(hub, on_disk=False)
    except Exception as error:  # The hub's own, and those of its HTTP client.
        cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
        raise LabileError(
            f"Cannot download all-MiniLM-L6-v2 from {urlsplit(endpoint).hostname}: "
            f"{cause}. To work without it, set {FOLDER_VARIABLE} to a folder that holds "
            f"model.onnx and {_TOKENIZER}."
        ) from None


def _from_any_repository(hub: Any, *, on_disk: bool) -> tuple[Path, Path]:
    def fetched(repository: str) -> tuple[Path, Path]:
        network, vocabulary = (
            Path(hub.hf_hub_download(repository, name, local_files_only=on_disk))
            for name in (_NETWORK, _TOKENIZER)
        )
        return network, vocabulary

    errors = _library("huggingface_hub.errors")
    *others, last = REPOSITORIES
    for repository in others:
        with suppress(errors.EntryNotFoundError, errors.HfHubHTTPError):
            return fetched(repository)
    return fetched(last)
