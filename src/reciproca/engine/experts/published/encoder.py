"""Texts as vectors from a pretrained encoder.

    Encoder(DEFAULT_ENCODER).encode_stored(texts, progress)    the database's own texts, in `learn`
    Encoder(DEFAULT_ENCODER).encode(texts)                     new questions, which are never kept

The engine touches no files. Inside `with shelved(shelf)`, each stored text is encoded once and kept on that shelf.
"""

import hashlib
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

import numpy as np
import polars as pl

from reciproca.engine.arrays import Scores
from reciproca.engine.experts.published.extra import require_neural
from reciproca.errors import InputError
from reciproca.progress import Progress, silent

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SHORT_NAMES = {"bert-base": "google-bert/bert-base-uncased"}
TEXTS_PER_STEP = 256
# No token is this long in real text, so the rest of a huge post need not even be tokenised.
CHARACTERS_PER_TOKEN = 20


class Shelf(Protocol):
    """Somewhere to keep arrays from one fit to the next."""

    def load(self, name: str) -> dict[str, Any] | None: ...

    def save(self, name: str, contents: Mapping[str, Any]) -> None: ...


_shelf: ContextVar[Shelf | None] = ContextVar("shelf", default=None)
# The tokeniser cannot be shared between threads, and PyTorch uses every core anyway.
_in_use = threading.Lock()


@contextmanager
def shelved(shelf: Shelf) -> Iterator[None]:
    token = _shelf.set(shelf)
    try:
        yield
    finally:
        _shelf.reset(token)


@dataclass(frozen=True)
class Encoder:
    name: str = DEFAULT_ENCODER
    """A model on the Hugging Face hub, a folder that holds one, or `bert-base`."""
    tokens: int = 128
    """How much of each text is read."""

    def encode(self, texts: pl.Series, progress: Progress = silent) -> Scores:
        """Texts × dimensions. Rows have unit length, but an empty text gives zeros."""
        texts = self._clipped(texts)
        lengths = texts.str.len_chars().to_numpy()
        # Texts of like length share a batch, so that little of it is padding.
        order = np.argsort(lengths, kind="stable")[np.count_nonzero(lengths == 0) :]
        vectors = np.zeros((texts.len(), self._vectors([""]).shape[1]), np.float32)
        steps = [order[start : start + TEXTS_PER_STEP] for start in range(0, len(order), TEXTS_PER_STEP)]
        for rows in progress(steps, "Encoding texts", len(steps)):
            vectors[rows] = self._vectors(texts.gather(rows).to_list())
        return vectors

    def encode_stored(self, texts: pl.Series, progress: Progress = silent) -> Scores:
        """As `encode`, but only the texts that are not on the shelf yet cost any time."""
        shelf, name = _shelf.get(), f"embeddings-{_digest(repr(self)).hex()}"
        texts = self._clipped(texts)
        keys = np.array([_digest(text) for text in texts], dtype="S16")
        kept = shelf.load(name) if shelf else None
        distinct, first = np.unique(keys, return_index=True)
        new = first[~np.isin(distinct, kept["keys"])] if kept else first
        if not kept or len(new):
            added = {"keys": keys[new], "vectors": self.encode(texts.gather(new), progress)}
            kept = {part: np.concatenate([kept[part], added[part]]) for part in added} if kept else added
            if shelf:
                shelf.save(name, kept)
        order = np.argsort(kept["keys"])
        return kept["vectors"][order[np.searchsorted(kept["keys"], keys, sorter=order)]]

    def _vectors(self, texts: list[str]) -> Scores:
        with _in_use:
            model = _loaded(self.name, self.tokens)
            return model.encode(texts, batch_size=16, normalize_embeddings=True, show_progress_bar=False)

    def _clipped(self, texts: pl.Series) -> pl.Series:
        return texts.cast(pl.String).fill_null("").str.strip_chars().str.head(self.tokens * CHARACTERS_PER_TOKEN)


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


@lru_cache(maxsize=2)
def _loaded(name: str, tokens: int) -> Any:
    require_neural("The text encoder")
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        model = SentenceTransformer(SHORT_NAMES.get(name, name))
    except (OSError, ValueError) as error:
        raise InputError(
            f"The encoder {name!r} cannot be loaded: {str(error).splitlines()[0]} "
            "Name a model on the Hugging Face hub (its first use downloads it), or a folder that holds one."
        ) from error
    model.max_seq_length = min(tokens, model.max_seq_length or tokens)
    return model
