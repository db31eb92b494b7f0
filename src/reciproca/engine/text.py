"""Text as weighted words. The vocabulary is a plain table, so it is cached with the model that uses it."""

import numpy as np
import polars as pl

from reciproca.engine.arrays import Mask, Sparse, row_counts, unit_rows, with_values
from reciproca.engine.snapshot import Snapshot
from reciproca.engine.words import UNSPACED, Bags, plain
from reciproca.errors import InputError

# A library this large can do without the words that only one text uses.
PRUNED_ABOVE_TEXTS = 500

# On the usual list, but the subject of some research.
_NOT_STOP_WORDS = {"system", "fire", "interest"}

_TELLING = rf"\p{{L}}.|.\p{{L}}|[{UNSPACED}]"  # neither a number nor a lone letter


def learn_vocabulary(texts: pl.Series) -> tuple[pl.DataFrame, Sparse]:
    """The vocabulary (term, word, texts, idf), sorted by term, and the texts × terms matrix of counts."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    stop_terms = pl.select(term_of(pl.lit(pl.Series(list(ENGLISH_STOP_WORDS - _NOT_STOP_WORDS))))).to_series()
    bags = Bags.of(texts)
    spellings = (
        pl.DataFrame({"word": bags.words, "texts": bags.texts_with()})
        .with_columns(term=term_of(pl.col("word")))
        .filter(~pl.col("term").is_in(stop_terms.implode()), pl.col("word").str.contains(_TELLING))
        .sort("texts", "word", descending=[True, False])
    )
    vocabulary = (
        spellings.group_by("term")
        .agg(pl.col("word").first(), pl.col("texts").sum().clip(upper_bound=texts.len()))
        .filter(pl.col("texts") >= (2 if texts.len() > PRUNED_ABOVE_TEXTS else 1))
        .with_columns(idf=(((1 + texts.len()) / (1 + pl.col("texts"))).log() + 1).cast(pl.Float32))
        .sort("term")
    )
    return vocabulary, bags.counted_as(vocabulary["term"], term_of(pl.col("word")))


def count_terms(texts: pl.Series, vocabulary: pl.DataFrame) -> Sparse:
    """Texts × terms. Words outside the vocabulary are ignored."""
    return Bags.of(texts).counted_as(vocabulary["term"], term_of(pl.col("word")))


def tf_idf(counts: Sparse, vocabulary: pl.DataFrame) -> Sparse:
    """Rows of unit length, so that a product of two is their cosine."""
    return unit_rows(with_values(counts, (1 + np.log(counts.data)) * vocabulary["idf"].to_numpy()[counts.indices]))


def documents(snapshot: Snapshot) -> pl.Series:
    """Each paper's text, then each person's stated interests."""
    papers = snapshot.papers.select(pl.concat_str("title", "abstract", separator=" ", ignore_nulls=True))
    return pl.concat([papers.to_series(), snapshot.people["interests"]]).fill_null("")


def mentions(texts: pl.Series, phrase: str) -> Mask:
    """Which texts have every word of the phrase, whatever its case, accents or number."""
    wanted = pl.select(term_of(pl.lit(Bags.of(pl.Series([phrase])).words)).unique().sort()).to_series()
    if wanted.is_empty():
        raise InputError(f"{phrase!r} has no words to look for.")
    unaccented = pl.select(_unaccented(pl.lit(plain(texts)))).to_series()
    stems = (unaccented.str.contains(term.removesuffix("y"), literal=True) for term in wanted)
    likely = pl.select(pl.all_horizontal(stems)).to_series().arg_true()  # spares splitting every text
    counts = Bags.of(texts.gather(likely)).counted_as(wanted, term_of(pl.col("word")))
    found = np.zeros(texts.len(), dtype=bool)
    found[likely.to_numpy()] = row_counts(counts) == wanted.len()
    return found


def term_of(word: pl.Expr) -> pl.Expr:
    """Without accents or an English plural ending."""
    return _unaccented(word).str.replace(r"^(.{2,})ies$", "${1}y").str.replace(r"^(.{2,}[^siu])s$", "$1")


def _unaccented(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFD").str.replace_all(r"[\u0300-\u036f]", "")
