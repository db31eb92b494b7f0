"""LDA topics as a plain array: gensim learns them, and a kernel finds any text's mixture of them."""

import numpy as np

from reciproca.engine.arrays import Array, Rows, Scores, Sparse, row_counts
from reciproca.engine.kernels import kernel, row_of
from reciproca.engine.threads import in_blocks
from reciproca.progress import Progress, silent

# gensim reads about a thousand texts a second, so it gets a fixed budget: a sample of a large
# library, or several passes over a small one.
TEXTS_READ = 30_000
MOST_PASSES = 8
TEXTS_PER_UPDATE = 1000

MIXING_STEPS = 20
SMOOTHING_WORDS = 1.0


def learn_topics(counts: Sparse, topics: int, progress: Progress = silent) -> Scores:
    """Terms × topics: the chance of each term in each topic, from texts × terms."""
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel

    texts = np.random.default_rng(0).permutation(np.flatnonzero(row_counts(counts)))[:TEXTS_READ]
    if len(texts) == 0:
        return np.zeros((counts.shape[1], topics), dtype=np.float32)
    model = LdaModel(
        num_topics=topics,
        id2word={term: str(term) for term in range(counts.shape[1])},
        chunksize=TEXTS_PER_UPDATE,
        eval_every=None,
        random_state=0,
    )
    corpus = Sparse2Corpus(counts[texts], documents_columns=False)
    for passes in progress([min(MOST_PASSES, TEXTS_READ // len(texts))], "Learning topics"):
        model.update(list(corpus), passes=passes)
    return np.ascontiguousarray(model.get_topics().T, dtype=np.float32)


def topic_mixtures(counts: Sparse, term_topics: Scores) -> Scores:
    """Texts × topics. Each row adds up to 1, or is all 0 for a text with no known word."""
    rows = Rows.of(counts)
    blocks = in_blocks(lambda texts: _mixtures(rows, texts, term_topics), np.arange(counts.shape[0]), 4096)
    return np.concatenate(list(blocks))


@kernel
def _mixtures(counts: Rows, texts: Array, term_topics: Scores) -> Scores:
    """Expectation-maximisation with the topics held fixed. Unlike gensim's inference, it is not random."""
    topics = term_topics.shape[1]
    mixtures = np.zeros((len(texts), topics), np.float32)
    explained = np.empty(topics, np.float32)
    for i, text in enumerate(texts):
        terms, repeats = row_of(counts, text)
        mixture = mixtures[i]
        for step in range(MIXING_STEPS if len(terms) else 0):
            if step == 0:
                mixture[:] = 1 / topics
            explained[:] = 0
            words = SMOOTHING_WORDS
            for j, term in enumerate(terms):
                chance = np.float32(1e-30)
                for topic in range(topics):
                    chance += mixture[topic] * term_topics[term, topic]
                share = repeats[j] / chance
                for topic in range(topics):
                    explained[topic] += share * term_topics[term, topic]
                words += repeats[j]
            for topic in range(topics):
                mixture[topic] = (mixture[topic] * explained[topic] + SMOOTHING_WORDS / topics) / words
    return mixtures
