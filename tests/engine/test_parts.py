"""The small pieces that all models share."""

import numpy as np
import polars as pl
import pytest
import scipy.sparse as sp
from communities import contacts, snapshot_of
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import log_softmax

from reciproca.engine.evaluation.intervals import bootstrap
from reciproca.engine.kernels import ranked, strongest_cells
from reciproca.engine.ranker import Examples, Signal, learn_weights
from reciproca.engine.text import count_terms, learn_vocabulary, mentions
from reciproca.engine.topics import learn_topics, topic_mixtures


@given(st.integers(0, 2000), st.integers(0, 150), st.sampled_from(["shuffled", "rising", "falling"]))
def test_ranked_is_a_sort(count, k, order):
    keys = {"shuffled": np.random.default_rng(count).permutation(count), "rising": np.arange(count)}.get(
        order, np.arange(count)[::-1]
    )
    assert ranked(keys.copy(), k).tolist() == sorted(keys, reverse=True)[:k]


def test_strongest_cells():
    matrix = sp.csr_array(np.array([[1, 5, 3, 0], [0, 0, 0, 2], [2, 2, 2, 2]], dtype=np.float32))
    assert strongest_cells(matrix, 2).toarray().tolist() == [[0, 5, 3, 0], [0, 0, 0, 2], [2, 2, 0, 0]]


def test_the_ranker_finds_the_optimum_that_a_general_solver_finds():
    random = np.random.default_rng(0)
    values = random.normal(size=(300, 8, 3)).astype(np.float32)
    offsets = np.where(np.arange(8) < 7, 0, -np.inf).astype(np.float32) + np.zeros((300, 1), np.float32)
    chosen = (values @ [1.5, -1, 0] + offsets + random.gumbel(size=(300, 8))).argmax(axis=1)
    signals = [Signal(name, "group", prior=0.5, leeway=0.2) for name in "abc"]

    def loss(weights):
        fit = log_softmax(values @ weights + offsets, axis=1)[np.arange(300), chosen].sum()
        return (((weights - 0.5) / 0.2) ** 2).sum() / 2 - fit

    found = learn_weights(Examples(values, offsets, np.eye(8, dtype=np.float32)[chosen]), signals)
    assert found == pytest.approx(minimize(loss, np.zeros(3)).x, abs=0.01)


def test_words_are_folded_and_chinese_is_segmented():
    vocabulary, _ = learn_vocabulary(pl.Series(["The Théories of graphs, through 2020", "推荐系统", "throughs"]))
    assert vocabulary["term"].to_list() == ["graph", "theory", "推荐", "系统", "荐系"]
    assert count_terms(pl.Series(["A graph theory 的推荐"]), vocabulary).toarray().tolist() == [[1, 1, 1, 0, 0]]


def test_a_phrase_is_mentioned_by_whole_words():
    texts = pl.Series(["Graph théories", "Paragraph theory", "graph", "University B", "University Bonn"])
    assert mentions(texts, "theory GRAPHS").tolist() == [True, False, False, False, False]
    assert mentions(texts, "university b").tolist() == [False, False, False, True, False]


def test_topics_tell_two_subjects_apart():
    texts = pl.Series(["qubit photon laser spin", "wages tariff credit pension"] * 40 + [""])
    _, counts = learn_vocabulary(texts)
    mixtures = topic_mixtures(counts, learn_topics(counts, 2))
    assert mixtures.sum(axis=1) == pytest.approx([1] * 80 + [0], abs=1e-4)
    assert abs(mixtures[0, 0] - mixtures[1, 0]) > 0.6


def test_a_bootstrap_interval_is_wider_when_values_come_in_clumps():
    values = np.random.default_rng(0).normal(size=400)
    alone = bootstrap(values)
    assert alone.high - alone.low == pytest.approx(2 * 1.96 / 20, rel=0.15)
    assert bootstrap(values.repeat(4), np.arange(400).repeat(4)) == pytest.approx(alone)


def test_initial_and_reciprocal_contacts():
    log = contacts(("a", "b", 1), ("b", "a", 2), ("a", "c", 3), ("c", "d", 4), ("d", "c", 4), ("d", "a", None))
    declines = contacts(("c", "a", 5)).with_columns(kind=pl.lit("decline"))
    snapshot = snapshot_of(log, declines, pl.DataFrame({"title": ["T"], "authors": ["b;d"], "year": [2020]}))

    def pairs(snapshot, matrix):
        ids = snapshot.people["id"]
        return {ids[int(i)] + ids[int(j)] for i, j in zip(*getattr(snapshot.network, matrix).nonzero(), strict=True)}

    assert pairs(snapshot, "initial_contacts") == {"ab", "ac", "cd", "dc", "da", "bd", "db"}
    assert pairs(snapshot, "reciprocal_contacts") == {"ab", "ba", "cd", "dc", "bd", "db"}
    early = snapshot.before(2)
    assert early.people["id"].to_list() == ["a", "b", "d"]
    assert (pairs(early, "initial_contacts"), pairs(early, "reciprocal_contacts")) == ({"ab", "da"}, set())


def test_an_undated_employer_is_not_part_of_the_past():
    papers = pl.DataFrame({"title": ["T"], "authors": ["Al"], "affiliations": ["Old College"], "year": [2000]})
    snapshot = snapshot_of(papers, pl.DataFrame({"name": ["Al"], "institution": ["New College"]}))
    for view, expected in ((snapshot, "New College"), (snapshot.before(1.5e9), "Old College")):
        assert view.institutions["name"].gather(view.works_at.indices).to_list() == [expected]


def test_a_paper_is_past_only_once_its_year_has_ended():
    snapshot = snapshot_of(pl.DataFrame({"title": ["T"], "authors": ["Al"], "year": [2020]}))
    june_2020, new_year_2021 = 1_590_969_600, 1_609_459_200
    assert [snapshot.before(time).papers.height for time in (june_2020, new_year_2021)] == [0, 1]
