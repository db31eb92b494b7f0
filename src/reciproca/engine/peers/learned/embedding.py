"""Dense vectors whose dot products see further than a walk does."""

from collections.abc import Callable

import numpy as np

from reciproca.engine.arrays import Array, Scores, Sparse, normalise, scale_columns, scale_rows

NETWORK_DIMENSIONS = 32
NETWORK_STEPS = 8


def leading_subspace(multiply: Callable[[Scores], Scores], size: int, dimensions: int, steps: int) -> Scores:
    """Orthonormal columns near the leading eigenvectors of a symmetric operator, by subspace iteration."""
    basis = np.random.default_rng(0).standard_normal((size, dimensions), dtype=np.float32)
    for step in range(steps, 0, -1):
        basis = multiply(basis)
        if step % 3 == 1:
            basis = _orthonormal(basis)
    return basis


def network_vectors(ties: Sparse) -> tuple[Scores, Scores]:
    """Vectors that agree for people in the same circle, and for people on the same side of a two-sided one.

    They are the eigenvectors of the normalised ties with large positive, and large negative, eigenvalues.
    """
    strength = ties.sum(axis=1)
    damping = (strength + np.median(strength) + 1) ** -0.5  # keeps small stray groups from claiming the top
    normalised = scale_columns(scale_rows(ties, damping), damping)
    basis = leading_subspace(normalised.__matmul__, ties.shape[0], NETWORK_DIMENSIONS, NETWORK_STEPS)
    moved = normalised @ basis
    eigenvalues, rotation = np.linalg.eigh(basis.T @ moved)
    vectors = normalise(moved @ rotation)
    return vectors[:, eigenvalues > 0], vectors[:, eigenvalues <= 0]


def _orthonormal(columns: Array) -> Scores:
    """Through the small Gram matrix, which is many times faster than QR. Empty directions become 0."""
    lengths, rotation = np.linalg.eigh((columns.T @ columns).astype(np.float64))
    usable = lengths > 1e-6 * lengths.max(initial=0)
    return columns @ (rotation * usable / np.sqrt(np.where(usable, lengths, 1))).astype(np.float32)
