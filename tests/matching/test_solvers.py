"""The solvers against exhaustive search, networkx and a dense linear program."""

from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from reciproca.engine.eligibility import Rules
from reciproca.engine.matching import crowds, pairing, people, pricing
from reciproca.engine.matching.papers import assign

seeds = st.integers(0, 2**32 - 1)


class Given:
    """Scores of pairs, as `people.match` takes them."""

    def __init__(self, scores, barred):
        self.scores, self.barred = scores, barred
        self.rules = Rules.of(np.ones(len(scores), bool), sp.csr_array(barred.astype(np.float32)))

    @classmethod
    def random(cls, size, random, barred_share):
        """People near each other fit, and some are popular with everyone."""
        places, appeal = random.random((size, 3)), random.random(size)
        scores = np.exp(-3 * np.linalg.norm(places[:, None] - places, axis=2)) * np.add.outer(appeal, appeal) / 2
        barred = np.triu(random.random((size, size)) < barred_share)
        return cls(scores.astype(np.float32), barred | barred.T | np.eye(size, dtype=bool))

    def table(self, rows, columns):
        return self.scores[np.ix_(rows, columns)]

    def of_pairs(self, first, second):
        return self.scores[first, second]

    def likeliest(self, askers, among, k):
        scores = np.where(among & ~self.barred[askers], self.scores[askers], -1)
        best = np.argsort(-scores, axis=1)[:, :k]
        return np.where(np.take_along_axis(scores, best, axis=1) < 0, -1, best)


def checked(fit, capacity, is_mentor=None):
    """How many are paired, the total and the bound, once every rule is seen to hold."""
    pairs, bound = people.match(fit, capacity, is_mentor)
    degrees = pairs.degrees(len(capacity))
    assert not fit.barred[pairs.left, pairs.right].any()
    assert (degrees <= capacity).all()
    assert len(set(map(frozenset, zip(pairs.left, pairs.right, strict=True)))) == len(pairs.left)
    assert (pairs.scores == fit.scores[pairs.left, pairs.right]).all()
    assert pairs.total <= bound + 1e-6
    if is_mentor is not None:
        assert is_mentor[pairs.left].all()
        assert not is_mentor[pairs.right].any()
    return (degrees > 0).sum(), pairs.total, bound


@settings(max_examples=60)
@given(seeds, st.integers(1, 6), st.sampled_from([0, 0.3, 0.6]), st.booleans())
def test_a_small_group_gets_the_best_of_all_pairings(seed, size, barred_share, mentoring):
    random = np.random.default_rng(seed)
    fit, capacity = Given.random(size, random, barred_share), random.integers(0, 4, size)
    is_mentor = random.random(size) < 0.5 if mentoring else None
    possible = [
        (a, b)
        for a, b in combinations(range(size), 2)
        if not fit.barred[a, b] and not (mentoring and is_mentor[a] == is_mentor[b])
    ]
    subsets = np.array(list(product([0, 1], repeat=len(possible))))
    degrees = subsets @ np.array([[person in pair for person in range(size)] for pair in possible]).reshape(-1, size)
    totals, fits = subsets @ np.array([fit.scores[pair] for pair in possible]), (degrees <= capacity).all(axis=1)
    paired, total = max(zip((degrees > 0).sum(axis=1)[fits], totals[fits], strict=True))
    assert checked(fit, capacity, is_mentor)[:2] == (paired, pytest.approx(total, abs=1e-4))


def blossom(fit):
    graph = nx.Graph()
    graph.add_weighted_edges_from((a, b, float(fit.scores[a, b])) for a, b in np.argwhere(np.triu(~fit.barred)))
    pairs = nx.max_weight_matching(graph, maxcardinality=True)
    return 2 * len(pairs), sum(fit.scores[pair] for pair in pairs)


@settings(max_examples=10)
@given(seeds, st.integers(10, 41), st.sampled_from([0.1, 0.9]))
def test_one_partner_each_equals_the_blossom_algorithm(seed, size, barred_share):
    fit = Given.random(size, np.random.default_rng(seed), barred_share)
    paired, total = blossom(fit)
    assert checked(fit, np.ones(size, int))[:2] == (paired, pytest.approx(total, abs=1e-4))


def test_the_bound_of_an_approximation_is_above_the_optimum(monkeypatch):
    monkeypatch.setattr(pairing, "MOST_EXACT_PEOPLE", 0)
    monkeypatch.setattr(pricing, "SOLVED_WHOLE", 0)
    fit = Given.random(80, np.random.default_rng(1), 0.1)
    paired, total, bound = checked(fit, np.ones(80, int))
    best = blossom(fit)[1]
    assert paired == 80
    assert 0.99 * best <= total <= best + 1e-4 <= bound + 2e-4


@pytest.mark.parametrize("per_person", [1, 3])
@pytest.mark.parametrize("mentoring", [False, True])
def test_a_large_group_is_near_the_bound_with_or_without_shortlists(monkeypatch, per_person, mentoring):
    fit, capacity = Given.random(800, np.random.default_rng(2), 0.05), np.full(800, per_person)
    is_mentor = np.arange(800) % 2 == 0 if mentoring else None
    paired, total, bound = checked(fit, capacity, is_mentor)
    assert paired == 800
    assert total >= 0.99 * bound
    monkeypatch.setattr(people, "MOST_TABLE_CELLS", 0)
    paired, total, own_bound = checked(fit, capacity, is_mentor)
    assert paired == 800
    assert total >= 0.99 * own_bound
    assert total >= 0.97 * bound
    monkeypatch.setattr(people, "MOST_SOLVED_TOGETHER", 200)
    monkeypatch.setattr(crowds, "PEOPLE_PER_PART", 100)
    paired, in_parts, _ = checked(fit, capacity, is_mentor)
    assert paired >= 798
    assert 0.92 * bound <= in_parts < total


@pytest.mark.parametrize("per_person", [1, 3])
@pytest.mark.parametrize("mentoring", [False, True])
def test_everyone_is_paired_though_all_would_choose_the_same_few(monkeypatch, per_person, mentoring):
    monkeypatch.setattr(people, "MOST_TABLE_CELLS", 0)
    appeal, office = np.linspace(1, 0.1, 3000, dtype=np.float32), np.arange(3000) // 1000
    fit = Given(np.outer(appeal, appeal), office[:, None] == office)
    is_mentor = np.arange(3000) % 2 == 0 if mentoring else None
    assert checked(fit, np.full(3000, per_person), is_mentor)[0] == 3000


def reviews_of(scores, per_paper, loads, **options):
    reviews, bound = assign(scores.__getitem__, len(scores), per_paper, loads, **options)
    assert np.isfinite(scores[reviews.left, reviews.right]).all()
    assert len(np.unique(reviews.keys)) == len(reviews.keys)
    assert (np.bincount(reviews.right, minlength=len(loads)) <= loads).all()
    assert np.bincount(reviews.left).max(initial=0) <= per_paper
    assert reviews.total <= bound + 1e-6
    return reviews


def expertise(random, papers, reviewers, barred_share):
    scores = random.random((papers, reviewers)) ** 3 * random.random(reviewers) * (random.random((papers, 1)) + 0.1)
    return np.where(random.random(scores.shape) < barred_share, -np.inf, scores).astype(np.float32)


def every_assignment(scores, per_paper, loads):
    def panels(row):
        free = np.flatnonzero(np.isfinite(row))
        return [panel for size in range(per_paper + 1) for panel in combinations(free, size)]

    for choice in product(*map(panels, scores)):
        if (np.bincount([r for panel in choice for r in panel], minlength=len(loads)) <= loads).all():
            yield sorted(map(len, choice)), [row[list(panel)].sum() for row, panel in zip(scores, choice, strict=True)]


@settings(max_examples=40)
@given(seeds, st.integers(1, 3), st.integers(1, 4), st.integers(1, 2), st.sampled_from([0, 0.4]))
def test_few_papers_get_the_best_of_all_assignments(seed, papers, reviewers, per_paper, barred_share):
    random = np.random.default_rng(seed)
    scores, loads = expertise(random, papers, reviewers, barred_share), random.integers(1, 3, reviewers)
    counts, total = max((counts, sum(sums)) for counts, sums in every_assignment(scores, per_paper, loads))
    reviews = reviews_of(scores, per_paper, loads)
    assert sorted(np.bincount(reviews.left, minlength=papers)) == counts
    assert reviews.total == pytest.approx(total, abs=1e-4)


@settings(max_examples=15)
@given(seeds)
def test_fair_gives_the_worst_paper_the_most_it_can_have(seed):
    scores, loads = expertise(np.random.default_rng(seed), 3, 4, 0), np.array([1, 1, 2, 2])
    best = max(min(sums) for counts, sums in every_assignment(scores, 2, loads) if counts[0] == 2)
    reviews = reviews_of(scores, 2, loads, fair=True)
    assert np.bincount(reviews.left, reviews.scores).min() == pytest.approx(best, abs=1e-5)


def test_fair_lifts_the_worst_of_many_papers():
    scores, loads = expertise(np.random.default_rng(3), 400, 400, 0.05), np.full(400, 3)
    plain, fair = (reviews_of(scores, 3, loads, fair=fair) for fair in (False, True))
    assert len(fair.left) == 1200
    assert np.bincount(fair.left, fair.scores).min() > 2 * np.bincount(plain.left, plain.scores).min()


@pytest.mark.parametrize("case", ["tight", "slack", "shortage", "all alike", "no scores", "mostly barred"])
def test_pricing_reaches_the_optimum_of_the_full_table(monkeypatch, case):
    monkeypatch.setattr(pricing, "SOLVED_WHOLE", 0)
    scores = expertise(np.random.default_rng(4), 90, 135, 0.97 if case == "mostly barred" else 0.1)
    loads = np.full(135, {"slack": 5, "shortage": 1}.get(case, 2))
    scores = {"all alike": np.tile(scores[0].clip(0), (90, 1)), "no scores": np.zeros_like(scores)}.get(case, scores)
    rows, columns = np.nonzero(np.isfinite(scores))
    cells = np.tile(np.arange(len(rows)), 2)
    ends = sp.csr_array((np.ones(len(cells)), (np.r_[rows, columns + 90], cells)), (225, len(rows)))
    best = linprog(-100.0 - scores[rows, columns], ends, np.r_[np.full(90, 3), loads], bounds=(0, 1)).x
    reviews = reviews_of(scores, 3, loads)
    assert len(reviews.left) == round(best.sum())
    if case == "shortage":
        assert set(np.bincount(reviews.left)) == {1, 2}
    elif case != "mostly barred":
        assert reviews.total == pytest.approx(best @ scores[rows, columns], rel=0.001)
