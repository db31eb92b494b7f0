"""Embeddings are slow to make and depend only on their text, so they outlast imports."""

from contextlib import AbstractContextManager

from reciproca.community.cache import Cache
from reciproca.engine.experts.published.encoder import shelved


class _Lasting(Cache):
    """Beside the caches of each revision, so that whatever deletes them all deletes this too."""

    def __init__(self, cache: Cache) -> None:
        self._root = cache.folder.parent
        self.folder = self._root / "embeddings"

    def _drop_older(self) -> None:
        pass


def kept_embeddings(cache: Cache) -> AbstractContextManager[None]:
    """Fit or evaluate inside this, and no stored text is encoded twice."""
    return shelved(_Lasting(cache))
