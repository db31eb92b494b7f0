"""gensim's Word2Vec, for words (CBOW) and for people (DeepWalk). One worker, so that a fit can be repeated."""

from typing import Any

import numpy as np

from reciproca.engine.arrays import Array, Scores, Sparse, normalise, row_counts


def embed(sentences: list[list[int]], count: int, size: int, **options: Any) -> Scores:
    """A unit vector for each of `count` tokens, or zeros where no sentence has it."""
    from gensim.models import Word2Vec

    vectors = np.zeros((count, size), np.float32)
    if any(sentences):
        learned = Word2Vec(sentences, vector_size=size, min_count=1, workers=1, seed=0, **options).wv
        vectors[learned.index_to_key] = learned.vectors
    return normalise(vectors)


def random_walks(graph: Sparse, walks: int, length: int) -> Array:
    """Walks × length: some uniform walks from each node of an undirected graph that has a neighbour."""
    random, degrees = np.random.default_rng(0), row_counts(graph)
    steps = [random.permutation(np.tile(np.flatnonzero(degrees), walks))]
    while len(steps) < length:
        steps.append(graph.indices[graph.indptr[steps[-1]] + random.integers(degrees[steps[-1]])])
    return np.column_stack(steps)


def deepwalk(graph: Sparse, size: int, walks: int, length: int) -> Scores:
    """Skip-gram with negative sampling, over random walks."""
    return embed(random_walks(graph, walks, length).tolist(), graph.shape[0], size, sg=1, epochs=1)
