"""Texts as counts of their words."""

from typing import NamedTuple

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, Sparse, incidence, summed

TEXTS_PER_CHUNK = 20_000

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = rf"[\p{{L}}\p{{N}}--{UNSPACED}][\p{{L}}\p{{M}}\p{{N}}+#--{UNSPACED}]*"


class Bags(NamedTuple):
    """Each spelling is kept once, so whatever is done to words costs no more for a longer library."""

    words: pl.Series
    counts: Sparse
    """Texts × words."""

    @classmethod
    def of(cls, texts: pl.Series) -> "Bags":
        coded = pl.Categorical(pl.Categories.random())
        chunks = range(0, max(texts.len(), 1), TEXTS_PER_CHUNK)
        used = pl.concat(_words(texts, start).cast({"word": coded}) for start in chunks)
        words = used["word"].unique()
        codes = words.to_physical().to_numpy()
        columns = np.zeros(codes.max(initial=0) + 1, np.int32)
        columns[codes] = np.arange(len(codes))
        cells = used["text"], columns[used["word"].to_physical().to_numpy()], np.ones(used.height, np.float32)
        return cls(words.cast(pl.String), summed(*cells, (texts.len(), words.len())))

    def texts_with(self) -> Array:
        """By word: how many texts have it."""
        return np.bincount(self.counts.indices, minlength=self.words.len())

    def counted_as(self, terms: pl.Series, *readings: pl.Expr) -> Sparse:
        """Texts × sorted `terms`. Each reading turns the column `word` into a term, or into null."""
        read = pl.concat([self.words.to_frame("word").select(reading).to_series() for reading in readings])
        found, places = looked_up(read, terms)
        counts = self.counts @ incidence(found % max(self.words.len(), 1), places, (self.words.len(), terms.len()))
        counts.sort_indices()
        return counts


def looked_up(wanted: pl.Series, known: pl.Series) -> tuple[Array, Array]:
    """Which of `wanted` are in the sorted `known`, and where. Unlike a join, it does not read all of `known`."""
    if known.is_empty():
        return np.zeros(0, np.int32), np.zeros(0, np.int32)
    places = known.search_sorted(wanted.fill_null("")).clip(upper_bound=known.len() - 1)
    found = (known.gather(places) == wanted).arg_true()
    return found.to_numpy(), places.gather(found).to_numpy()


def plain(texts: pl.Series) -> pl.Series:
    return texts.str.normalize("NFKC").str.to_lowercase()


def _words(texts: pl.Series, start: int) -> pl.DataFrame:
    """text, word. Chinese and Japanese have no spaces, so they give each pair of adjacent characters."""
    lowered = plain(texts.slice(start, TEXTS_PER_CHUNK))
    rows = lowered.to_frame("word").lazy().with_row_index("text", offset=start)
    words = rows.with_columns(pl.col("word").str.extract_all(_WORD)).explode("word")
    if lowered.str.contains(f"[{UNSPACED}]").any():
        runs = rows.with_columns(pl.col("word").str.extract_all(f"[{UNSPACED}]+")).explode("word")
        pairs = runs.with_columns(at=pl.int_ranges((pl.col("word").str.len_chars() - 1).clip(lower_bound=1)))
        words = pl.concat([words, pairs.explode("at").select("text", pl.col("word").str.slice(pl.col("at"), 2))])
    return words.drop_nulls().collect(engine="in-memory")
