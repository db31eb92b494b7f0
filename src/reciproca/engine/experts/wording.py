"""Questions as vectors: weighted words and, if asked for, the meaning that a pretrained encoder gives them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, Scores, Sparse, cell_rows, ratio, scale_rows
from reciproca.engine.experts.published.encoder import DEFAULT_ENCODER, Encoder
from reciproca.engine.text import PRUNED_ABOVE_TEXTS, term_of, tf_idf
from reciproca.engine.words import Bags


@dataclass(frozen=True)
class TextSettings:
    embeddings: bool = False
    """Also compare texts by their sentence embeddings. Needs the neural extra."""
    encoder: str = DEFAULT_ENCODER

    @property
    def embedder(self) -> Encoder:
        return Encoder(self.encoder)


def stop_words() -> pl.DataFrame:
    """Kept with a model, since scikit-learn takes a second to import."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return pl.DataFrame({"word": sorted(ENGLISH_STOP_WORDS)})


def open_tf_idf(texts: pl.Series, vocabulary: pl.DataFrame, ignored: pl.DataFrame) -> Sparse:
    """TF-IDF in which unknown words still count toward the length, as the rarest of words.

    Otherwise a text on a foreign subject would be a perfect match for the one word of it that is known.
    """
    bags, word = Bags.of(texts), pl.col("word")
    counted = ~bags.words.is_in(ignored["word"].implode()) & bags.words.str.contains(r"\p{L}")
    counts = bags.counted_as(vocabulary["term"], pl.when(counted).then(term_of(word)))
    idf = vocabulary["idf"].to_numpy()
    unknown = bags.counts @ counted.to_numpy().astype(np.float64) - counts.sum(axis=1)
    weights = (1 + np.log(counts.data)) * idf[counts.indices]
    known = np.bincount(cell_rows(counts), weights**2, texts.len())
    return scale_rows(tf_idf(counts, vocabulary), np.sqrt(ratio(known, known + unknown * idf.max(initial=0) ** 2)))


def learn_stems(texts: pl.Series, ignored: pl.DataFrame) -> tuple[pl.DataFrame, Sparse]:
    """The vocabulary of stems (term, idf), sorted by term, and the texts' TF-IDF rows."""
    bags, stems = Bags.of(texts), _stems(ignored)
    terms = pl.concat([bags.words.to_frame("word").select(stem) for stem in stems]).to_series().drop_nulls()
    terms = terms.unique().sort()
    counts = bags.counted_as(terms, *stems)
    users = np.bincount(counts.indices, minlength=terms.len())
    common = np.flatnonzero(users > (texts.len() > PRUNED_ABOVE_TEXTS))
    vocabulary = pl.DataFrame({"term": terms[common], "idf": (1 + np.log(texts.len() / users[common])).astype("f4")})
    return vocabulary, tf_idf(counts[:, common], vocabulary)


def stem_vectors(texts: pl.Series, vocabulary: pl.DataFrame, ignored: pl.DataFrame) -> Sparse:
    return tf_idf(Bags.of(texts).counted_as(vocabulary["term"], *_stems(ignored)), vocabulary)


def _stems(ignored: pl.DataFrame) -> tuple[pl.Expr, pl.Expr]:
    """Each word counts as its first six letters and, unless it is a stop word, as its first three.

    People's histories are short, so it pays to let "mint" match "minting", in any language.
    """
    word = pl.col("word")
    return word.str.head(6), pl.when(~word.is_in(ignored["word"].implode())).then(word.str.head(3) + "-")


def dot_products(queries: Array, rows: Array) -> Scores:
    """In double precision, so that rounding does not depend on what else is in the batch."""
    return (queries.astype(np.float64) @ rows.astype(np.float64, copy=False).T).astype(np.float32)
