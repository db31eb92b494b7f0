"""The `neural` extra, which nothing imports until it is needed."""

from importlib.util import find_spec

from reciproca.errors import InputError


def require_neural(user: str) -> None:
    """Call before importing PyTorch or sentence-transformers. `user` names what needs them."""
    if not (find_spec("torch") and find_spec("sentence_transformers")):
        raise InputError(
            f"{user} needs the neural extra (PyTorch and sentence-transformers). "
            'Install it from a clone with `uv sync --extra neural` or `pip install ".[neural]"`.'
        )
