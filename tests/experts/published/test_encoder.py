import numpy as np
import polars as pl
import pytest

from reciproca.community.cache import Cache
from reciproca.community.embeddings import kept_embeddings
from reciproca.engine.experts.published.encoder import Encoder
from reciproca.errors import InputError
from reciproca.graph_schema.store import Head

pytestmark = pytest.mark.usefixtures("neural")


def test_like_texts_are_close_and_empty_ones_are_zero():
    texts = pl.Series(["How do I brew a lager?", "Making beer at home", "Visa rules for Japan", " ", None])
    vectors = Encoder().encode(texts)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1, 1, 0, 0], abs=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2


def test_a_text_is_encoded_once_across_imports(tmp_path, monkeypatch):
    encode, read = Encoder.encode, []
    monkeypatch.setattr(Encoder, "encode", lambda self, texts, *rest: read.extend(texts) or encode(self, texts))
    for revision, texts in enumerate([["hops", "malt", "hops"], ["yeast", "malt"], ["yeast", "hops"]]):
        cache = Cache(tmp_path, Head(store_id="store", revision=revision, settled=revision))
        cache.save("snapshot", {})
        with kept_embeddings(cache):
            vectors = Encoder().encode_stored(pl.Series(texts))
        np.testing.assert_allclose(vectors, encode(Encoder(), pl.Series(texts)), atol=1e-5)
        assert cache.load("snapshot") == {}
    assert sorted(read) == ["hops", "malt", "yeast"]


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(InputError, match="cannot be loaded"):
        Encoder(str(tmp_path)).encode(pl.Series(["hops"]))
