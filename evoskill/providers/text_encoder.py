"""Sentence vectors: from onnxruntime or sentence-transformers, or else from hashed words."""

import json
import logging
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Protocol
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from evoskill.errors import MissingExtraError
from evoskill.model.text import words
from evoskill.providers.onnx import load_onnxruntime

Vector = NDArray[np.float32]
log = logging.getLogger("evoskill")
_MAX_TOKENS = 256
_HUB_SECONDS = 5
_TRANSFORMERS = "sentence-transformers:"


class TextEncoder(Protocol):
    name: str

    def encode(self, text: str) -> Vector:
        """A unit vector."""


def similarities(encoder: TextEncoder, query: str, texts: Sequence[str]) -> list[float]:
    vector = encoder.encode(query)
    return [float(vector @ encoder.encode(text)) for text in texts]


def unit(vector: NDArray[np.floating]) -> Vector:
    return (vector / (np.linalg.norm(vector) or 1)).astype(np.float32)


class LexicalEncoder:
    name = "lexical"

    def encode(self, text: str) -> Vector:
        vector = np.zeros(384)
        for word in words(text):
            padded = f" {word} "
            for gram in (word, *(padded[i : i + 3] for i in range(len(word)))):
                vector[crc32(gram.encode()) % len(vector)] += 1
        return unit(vector)


class OnnxEncoder:
    def __init__(self, name: str) -> None:
        onnxruntime = load_onnxruntime()
        from tokenizers import Tokenizer

        self.name = name
        config = json.loads(_model_file(name, "tokenizer.json").read_text(encoding="utf-8"))
        tokenizer = Tokenizer.from_str(json.dumps(config | {"padding": None, "truncation": None}))
        # tokenizers 1.0 moved `encode` to the compiled form.
        self._tokenizer: Any = getattr(tokenizer, "compile", lambda: tokenizer)()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # short texts gain nothing, and the browser needs a core
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            str(_model_file(name, "onnx/model.onnx")), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._cached = lru_cache(maxsize=4096)(self._encode)

    def encode(self, text: str) -> Vector:
        return self._cached(text)

    def _encode(self, text: str) -> Vector:
        ids = np.array([self._tokenizer.encode(text).ids[:_MAX_TOKENS]], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        tokens = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        return unit(tokens[0].mean(axis=0))


def _model_file(model: str, file: str) -> Path:
    if Path(model).is_dir():
        return Path(model, file)
    import huggingface_hub as hub

    if isinstance(cached := hub.try_to_load_from_cache(model, file), str):
        return Path(cached)
    # One try first: with no network, the download would go on trying for half a minute.
    hub.get_hf_file_metadata(hub.hf_hub_url(model, file), timeout=_HUB_SECONDS)
    return Path(hub.hf_hub_download(model, file))


class TransformersEncoder:
    def __init__(self, name: str) -> None:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise MissingExtraError(f"The encoder {name}", "models") from error

        self.name = name
        self._model = SentenceTransformer(name.removeprefix(_TRANSFORMERS))
        self._cached = lru_cache(maxsize=4096)(self._encode)

    def encode(self, text: str) -> Vector:
        return self._cached(text)

    def _encode(self, text: str) -> Vector:
        return unit(self._model.encode(text, show_progress_bar=False))


def open_encoder(name: str) -> TextEncoder:
    """Raises whatever kept the model from loading."""
    if name == LexicalEncoder.name:
        return LexicalEncoder()
    return TransformersEncoder(name) if name.startswith(_TRANSFORMERS) else OnnxEncoder(name)


@cache
def load_encoder(name: str) -> TextEncoder:
    try:
        return open_encoder(name)
    except MissingExtraError:
        raise
    except Exception as error:  # the hub, its HTTP client and onnxruntime share no base class
        log.warning("The text model %s could not be loaded (%s); matching by words.", name, error)
        return LexicalEncoder()
