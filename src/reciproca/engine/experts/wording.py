"""Questions as vectors: weighted words and, if asked for, the meaning that a pretrained encoder gives them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, Scores, Sparse, ratio, row_counts, scale_rows, summed
from reciproca.engine.experts.published.encoder import DEFAULT_ENCODER, Encoder
from reciproca.engine.text import PRUNED_ABOVE_TEXTS, term_matrix, tf_idf, word_counts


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
    words = pl.col("word")
    used = word_counts(texts).filter(~words.is_in(ignored["word"].implode()), words.str.contains(r"\p{L}"))
    counts = term_matrix(used, vocabulary, texts.len())
    idf = vocabulary["idf"].to_numpy()
    unknown = np.bincount(used["text"], used["count"], texts.len()) - counts.sum(axis=1)
    weights = (1 + np.log(counts.data)) * idf[counts.indices]
    known = np.bincount(np.repeat(np.arange(texts.len()), row_counts(counts)), weights**2, texts.len())
    return scale_rows(tf_idf(counts, vocabulary), np.sqrt(ratio(known, known + unknown * idf.max(initial=0) ** 2)))


def learn_stems(texts: pl.Series, ignored: pl.DataFrame) -> tuple[pl.DataFrame, Sparse]:
    """The vocabulary of stems (term, idf), sorted by term, and the texts' TF-IDF rows."""
    used = _stem_counts(texts, ignored)
    common = used.group_by("term").len().filter(pl.col("len") > (texts.len() > PRUNED_ABOVE_TEXTS))
    vocabulary = common.select("term", idf=(1 + (texts.len() / pl.col("len")).log()).cast(pl.Float32)).sort("term")
    return vocabulary, _stem_rows(used, vocabulary, texts.len())


def stem_vectors(texts: pl.Series, vocabulary: pl.DataFrame, ignored: pl.DataFrame) -> Sparse:
    return _stem_rows(_stem_counts(texts, ignored), vocabulary, texts.len())


def _stem_counts(texts: pl.Series, ignored: pl.DataFrame) -> pl.DataFrame:
    """Each word counts as its first six letters and, unless it is a stop word, as its first three.

    People's histories are short, so it pays to let "mint" match "minting", in any language.
    """
    used, word = word_counts(texts).lazy(), pl.col("word")
    short = used.filter(~word.is_in(ignored["word"].implode())).with_columns(term=word.str.head(3) + "-")
    stems = pl.concat([short, used.with_columns(term=word.str.head(6))])
    return stems.group_by("text", "term").agg(pl.col("count").sum()).collect(engine="in-memory")


def _stem_rows(used: pl.DataFrame, vocabulary: pl.DataFrame, height: int) -> Sparse:
    cells = used.join(vocabulary.select("term").with_row_index("column"), on="term")
    return tf_idf(summed(cells["text"], cells["column"], cells["count"], (height, vocabulary.height)), vocabulary)


def unit_length(vectors: Array) -> Scores:
    return ratio(vectors, np.linalg.norm(vectors, axis=1, keepdims=True))


def dot_products(queries: Array, rows: Array) -> Scores:
    """In double precision, so that rounding does not depend on what else is in the batch."""
    return (queries.astype(np.float64) @ rows.astype(np.float64, copy=False).T).astype(np.float32)
