from itertools import combinations

import networkx as nx
import numpy as np
import polars as pl
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from reciproca.engine.arrays import Rows
from reciproca.engine.experts.activity import DAY
from reciproca.engine.experts.contract import QUESTION_SCHEMA
from reciproca.engine.experts.published.fm import FactorizationMachine, FmSettings, labelled_answers
from reciproca.engine.experts.published.fm_features import (
    Features,
    answerer_numbers,
    bin_edges,
    network_numbers,
    one_hot,
    question_numbers,
)
from reciproca.engine.experts.published.machine import Machine, descend


def formula(machine, x):
    pairs = sum(machine.vectors[i] @ machine.vectors[j] * x[i] * x[j] for i, j in combinations(np.flatnonzero(x), 2))
    return machine.intercept[0] + machine.weights @ x + pairs


@given(st.integers(0, 1000))
def test_prediction_and_descent_follow_the_formula(seed):
    random = np.random.default_rng(seed)
    dense = (random.random((12, 7)) * (random.random((12, 7)) < 0.5)).astype(np.float32)
    rows, labels, order = sp.csr_array(dense), random.random(12, np.float32), random.permutation(12)
    fast = Machine(*(random.normal(0, 0.3, shape).astype(np.float32) for shape in (1, 7, (7, 3))))
    slow = Machine(*(part.astype(float) for part in fast))
    descend(fast, Rows.of(rows), labels, order, np.float32(0.1), np.float32(0.05))
    for x, label in zip(dense[order], labels[order], strict=True):
        error, before = label - formula(slow, x), slow.vectors.copy()
        slow.intercept[0] += 0.1 * error
        for i in np.flatnonzero(x):
            others = sum(before[j] * x[j] for j in range(7) if j != i)
            slow.weights[i] += 0.1 * (error * x[i] - 0.05 * slow.weights[i])
            slow.vectors[i] += 0.1 * (error * x[i] * others - 0.05 * before[i])
    np.testing.assert_allclose(fast.vectors, slow.vectors, atol=1e-5)
    np.testing.assert_allclose(fast.predict(rows), [formula(slow, x) for x in dense], atol=1e-5)


@pytest.mark.parametrize("groups", ["basic", "basic+q+a+qa+aa"])
def test_scores_are_the_formula_on_whole_rows(snapshot, history, new_questions, groups):
    model = FactorizationMachine.fit(snapshot, FmSettings(groups, rate=0.05, penalty=0, periods=3, topics=6))
    features, machine = Features(snapshot, model.state), Machine(*(model.state[name] for name in Machine._fields))
    rows, columns = np.divmod(np.arange(0, 4 * len(model.candidates), 7), len(model.candidates))
    blocks = features.of_new_pairs(new_questions, rows, model.candidates[columns], history)
    expected = [formula(machine, x) for x in features.side_by_side(blocks, model.settings.blocks).toarray()]
    np.testing.assert_allclose(model.score(new_questions)[rows, columns], expected, atol=1e-4)


def test_labels_span_each_question_and_ties_get_a_half(history):
    for (question,), labels in labelled_answers(history, 1).group_by("question"):
        votes = history.answers.filter(question=question).sort("person")["score"].to_numpy()
        expected = (votes - votes.min()) / np.ptp(votes) if np.ptp(votes) else [0.5] * len(votes)
        assert labels["votes"].to_list() == pytest.approx(expected)
    assert labelled_answers(history, 4).group_by("question").len()["len"].min() == 4


def test_bins_are_equally_full_and_skip_what_is_unknown():
    numbers = np.r_[np.arange(100.0) ** 3, np.nan][:, None]
    binned = one_hot(numbers, bin_edges(numbers, 4))
    assert binned.sum(axis=0).tolist() == [25] * 4
    assert binned[[100]].nnz == 0


def test_question_numbers():
    body = '<pre>x</pre><a href="https://ai.stackexchange.com/q/1">a</a><a href="https://example.org">b</a>'
    questions = pl.DataFrame(
        [("Why?", body, [], None, None), (None, None, [], None, None)], QUESTION_SCHEMA, orient="row"
    )
    assert question_numbers(questions).tolist() == [[4, 9, 1, 1, 1], [0] * 5]


def test_a_period_knows_only_what_came_before_it(snapshot, history):
    periods = list(history.periods(np.arange(40, 240), 4))
    assert np.concatenate([questions for _, questions in periods]).tolist() == list(range(40, 240))
    for past, questions in periods:
        numbers = answerer_numbers(past)
        earlier = snapshot.answers.filter(pl.col("time") < snapshot.questions["time"][int(questions[0])])
        for (person,), own in earlier.group_by("person"):
            accepted, idle = own["accepted"], (earlier["time"].max() - own["time"].max()) / DAY
            expected = [own.height, accepted.sum(), accepted.mean(), own["score"].mean(), idle]
            assert numbers[person, :5] == pytest.approx(expected)


def test_link_analysis_agrees_with_networkx(history):
    graph = nx.DiGraph((a, b) for a, b in history.answers.select("person", "asker").rows() if a != b)
    people, numbers = list(graph), network_numbers(history)
    for ours, theirs in zip(numbers[people].T, [nx.pagerank(graph, tol=1e-10), *nx.hits(graph)], strict=True):
        np.testing.assert_allclose(ours / ours.sum(), [theirs[person] for person in people], atol=1e-5)


def test_with_non_answerers_it_finds_the_subjects_regulars(snapshot, finds_regulars):
    assert finds_regulars(FactorizationMachine.fit(snapshot, FmSettings(non_answerers=10, topics=6, periods=4)))
