"""Reciproca finds the collaborators who would say yes, and the experts who would answer."""

from typing import TYPE_CHECKING, Any

from reciproca.errors import AmbiguousError, InputError, NotFoundError, ReciprocaError, StoreError

if TYPE_CHECKING:
    from reciproca.community import Community

__version__ = "0.1.0"
__all__ = ["AmbiguousError", "Community", "InputError", "NotFoundError", "ReciprocaError", "StoreError"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `reciproca --help` does not wait for the numerical libraries.
    if name == "Community":
        from reciproca.community import Community

        return Community
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
