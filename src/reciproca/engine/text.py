"""Text as weighted words. The vocabulary is a plain table, so it is cached with the model that uses it."""

import numpy as np
import polars as pl

from reciproca.engine.arrays import Mask, Sparse, summed, unit_rows, with_values
from reciproca.engine.snapshot import Snapshot
from reciproca.errors import InputError

# A library this large can do without the words that only one text uses.
PRUNED_ABOVE_TEXTS = 500
TEXTS_PER_CHUNK = 20_000

# On the usual list, but the subject of some research.
_NOT_STOP_WORDS = {"system", "fire", "interest"}

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = rf"[\p{{L}}\p{{N}}--{_UNSPACED}][\p{{L}}\p{{M}}\p{{N}}+#--{_UNSPACED}]*"
_TELLING = rf"\p{{L}}.|.\p{{L}}|[{_UNSPACED}]"  # neither a number nor a lone letter


def learn_vocabulary(texts: pl.Series) -> tuple[pl.DataFrame, Sparse]:
    """The vocabulary (term, word, texts, idf), sorted by term, and the texts × terms matrix of counts."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    stop_terms = pl.select(_term(pl.lit(pl.Series(list(ENGLISH_STOP_WORDS - _NOT_STOP_WORDS))))).to_series()
    used = word_counts(texts)
    spellings = (
        used.group_by("word")
        .agg(texts=pl.len())
        .with_columns(term=_term(pl.col("word")))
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
    return vocabulary, term_matrix(used, vocabulary, texts.len())


def count_terms(texts: pl.Series, vocabulary: pl.DataFrame) -> Sparse:
    """Texts × terms. Words outside the vocabulary are ignored."""
    return term_matrix(word_counts(texts), vocabulary, texts.len())


def tf_idf(counts: Sparse, vocabulary: pl.DataFrame) -> Sparse:
    """Rows of unit length, so that a product of two is their cosine."""
    return unit_rows(with_values(counts, (1 + np.log(counts.data)) * vocabulary["idf"].to_numpy()[counts.indices]))


def documents(snapshot: Snapshot) -> pl.Series:
    """Each paper's text, then each person's stated interests."""
    papers = snapshot.papers.select(pl.concat_str("title", "abstract", separator=" ", ignore_nulls=True))
    return pl.concat([papers.to_series(), snapshot.people["interests"]]).fill_null("")


def mentions(texts: pl.Series, phrase: str) -> Mask:
    """Which texts have every word of the phrase, whatever its case, accents or number."""
    wanted = word_counts(pl.Series([phrase])).select(_term(pl.col("word")).unique()).to_series()
    if wanted.is_empty():
        raise InputError(f"{phrase!r} has no words to look for.")
    plain = pl.select(_unaccented(pl.lit(texts).str.normalize("NFKC").str.to_lowercase())).to_series()
    stems = (plain.str.contains(term.removesuffix("y"), literal=True) for term in wanted)
    likely = pl.select(pl.all_horizontal(stems)).to_series().arg_true()  # spares splitting every text
    terms = word_counts(texts.gather(likely)).select("text", _term(pl.col("word"))).unique()
    complete = terms.filter(pl.col("word").is_in(wanted.implode())).filter(pl.len().over("text") == wanted.len())
    found = np.zeros(texts.len(), dtype=bool)
    found[likely.gather(complete["text"]).to_numpy()] = True
    return found


def word_counts(texts: pl.Series) -> pl.DataFrame:
    """text, word, count. Chinese and Japanese have no spaces, so they give each pair of adjacent characters."""

    def counted(start: int) -> pl.DataFrame:
        lowered = texts.slice(start, TEXTS_PER_CHUNK).str.normalize("NFKC").str.to_lowercase()
        rows = lowered.to_frame("word").lazy().with_row_index("text", offset=start)
        words = rows.with_columns(pl.col("word").str.extract_all(_WORD)).explode("word")
        if lowered.str.contains(f"[{_UNSPACED}]").any():
            runs = rows.with_columns(pl.col("word").str.extract_all(f"[{_UNSPACED}]+")).explode("word")
            pairs = runs.with_columns(at=pl.int_ranges((pl.col("word").str.len_chars() - 1).clip(lower_bound=1)))
            words = pl.concat([words, pairs.explode("at").select("text", pl.col("word").str.slice(pl.col("at"), 2))])
        return words.drop_nulls().group_by("text", "word").len("count").collect(engine="in-memory")

    return pl.concat(counted(start) for start in range(0, max(texts.len(), 1), TEXTS_PER_CHUNK))


def _term(word: pl.Expr) -> pl.Expr:
    """Without accents or an English plural ending."""
    return _unaccented(word).str.replace(r"^(.{2,})ies$", "${1}y").str.replace(r"^(.{2,}[^siu])s$", "$1")


def _unaccented(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFD").str.replace_all(r"[\u0300-\u036f]", "")


def term_matrix(used: pl.DataFrame, vocabulary: pl.DataFrame, height: int) -> Sparse:
    terms = vocabulary["term"]
    words = used.select(pl.col("word").unique()).with_columns(term=_term(pl.col("word")))
    if terms.is_empty():
        return summed([], [], [], (height, 0))
    places = terms.search_sorted(words["term"]).clip(upper_bound=terms.len() - 1)
    known = words.select("word", column=places).filter(terms.gather(places) == words["term"])
    cells = used.join(known, on="word")
    return summed(cells["text"], cells["column"], cells["count"], (height, terms.len()))
