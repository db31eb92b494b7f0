"""Among the liveliest people, a ridge regression from each person's other contacts to each contact (EASE).

A walk can only add evidence up. A regression also sees when two contacts say the same thing, or opposite things.
"""

import numpy as np
import scipy.linalg

from reciproca.engine.arrays import Positions, Scores, Sparse, ratio, row_counts

CORE_SIZE = 900
RIDGE = 5  # times the mean degree in the core


def core_regression(in_touch: Sparse, liveliness: Scores) -> tuple[Positions, Sparse, Scores]:
    """Each person's place in the core (or one past its end), their links into it, and the weights between places."""
    core = np.sort(np.argsort(-liveliness * np.sqrt(row_counts(in_touch)), kind="stable")[:CORE_SIZE])
    places = np.full(len(liveliness), len(core), dtype=np.int32)
    places[core] = np.arange(len(core))
    links = in_touch[core].T.tocsr()
    gram = (in_touch[core] @ links).toarray()
    gram[np.diag_indices_from(gram)] += RIDGE * gram.diagonal().mean() + 1
    precision = scipy.linalg.inv(gram, overwrite_a=True, check_finite=False)
    weights = -precision / precision.diagonal()
    np.fill_diagonal(weights, 0)
    return places, links, np.pad(weights, ((0, 0), (0, 1))).astype(np.float32, order="C")


def predicted_links(links: Sparse, weights: Scores, places: Positions) -> Scores:
    """For each row of `links`, the prediction at its row of `places`, on a scale that is alike for every asker."""
    predictions = links @ weights
    spread = np.sqrt(np.einsum("ij,ij->i", predictions, predictions) / weights.shape[1])
    return np.arcsinh(np.take_along_axis(predictions, places, axis=1) * ratio(1, spread)[:, None])
