"""Which words are worth showing to a person as a topic."""

import polars as pl

from reciproca.engine.arrays import Scores

# In a real library, a word that one text in eight has names the whole field or nothing.
REAL_VOCABULARY = 2000
LEAST_IDF = 3.0

# As terms, which have lost a final s.
_FILLER = """
    achieve address aim allow analysis application applied approach approache article author based case challenge
    common compare compared conduct contribution current demonstrate describe developed different discuss effective
    enable evaluate example existing experiment finding focus help high important improve including introduce
    investigate large method multiple need new novel number paper perform present presented previous problem process
    propose proposed provide recent related research result set significant significantly specific state study
    support task technique time use used using various way work world
"""


def topicality(vocabulary: pl.DataFrame) -> Scores:
    """By term: more for a rarer one, and 0 for the filler of scholarly prose."""
    idf = pl.col("idf")
    is_filler = pl.col("term").is_in(_FILLER.split()) | ((idf < LEAST_IDF) & (pl.len() > REAL_VOCABULARY))
    return vocabulary.select(pl.when(is_filler).then(0).otherwise(idf**3).cast(pl.Float32)).to_series().to_numpy()
