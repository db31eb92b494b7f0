"""Each of the paper's models against its formula, written as plain loops."""

import math
from collections import Counter, defaultdict
from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np
import polars as pl
import pytest
from communities import peer_tables, random_log, snapshot_of
from scipy.spatial.distance import jensenshannon

from reciproca.engine.peers.baselines import AdamicAdar
from reciproca.engine.peers.cfbpr import Cfbpr, NeighbourSettings, Ropr
from reciproca.engine.peers.cfrpr import Cfrpr, CfrprSettings
from reciproca.engine.peers.closeness import MOST_READ_PER_CELL
from reciproca.engine.peers.content import Content
from reciproca.engine.peers.crbpr import Crbpr, CrbprSettings
from reciproca.engine.peers.msbpr import Msbpr, greedy_weights
from reciproca.engine.peers.quality import g_index, person_quality
from reciproca.engine.peers.rules import peer_rules


def scores_of(model):
    """{(u, v): score} for every eligible pair."""
    size = model.snapshot.size
    rows = model.suggest(np.arange(size), size, peer_rules(model.snapshot))
    return {(u, v): score for u, v, score in rows.select("person", "peer", "score").iter_rows()}


def strangers(size, wrote_to):
    return [(u, v) for u in range(size) for v in range(size) if u != v and not {(u, v), (v, u)} & wrote_to]


def assert_agree(found, expected):
    assert max(expected.values()) > 0
    assert found == pytest.approx(expected, rel=2e-3, abs=2e-5)


def cosine_votes(size, links, pairs):
    rows = [{j for i, j in links if i == u} for u in range(size)]

    def cosine(u, w):
        return len(rows[u] & rows[w]) / math.sqrt(len(rows[u]) * len(rows[w]) or 1)

    return {(u, v): sum(cosine(u, w) for w in range(size) if w != u and v in rows[w]) for u, v in pairs}


def cfrec(size, wrote_to, settings):
    def cell(i, j):
        return (i, j) in wrote_to, (j, i) in wrote_to

    def agreement(one, other):
        empty = [not any(one), not any(other)]
        if all(empty) if settings.as_published else any(empty):
            return 0
        if one == other and one[0] != one[1]:
            return settings.taste_agreement if one[0] else settings.attraction_agreement
        return (one[0] == other[0]) + (one[1] == other[1])

    degree = [sum(any(cell(u, k)) for k in range(size)) for u in range(size)]
    weight = {
        (True, True): 1,
        (True, False): 1 - (settings.s if settings.s_taste is None else settings.s_taste),
        (False, True): 1 - (settings.s if settings.s_attraction is None else settings.s_attraction),
        (False, False): 0,
    }

    @cache
    def voters(u):
        total = {w: sum(agreement(cell(u, k), cell(w, k)) for k in range(size)) for w in range(size) if w != u}
        similar = sorted((-found / (degree[u] + degree[w] or 1), w) for w, found in total.items())
        return similar if settings.neighbours == "all" or settings.as_published else similar[: settings.neighbours]

    return {(u, v): sum(-sim * weight[cell(w, v)] for sim, w in voters(u)) for u, v in strangers(size, wrote_to)}


@pytest.mark.parametrize("seed", range(3))
def test_cfbpr_ropr_and_adamic_adar(seed):
    messages, snapshot = random_log(seed)
    first = defaultdict(lambda: math.inf)
    for a, b, time in messages:
        first[a, b] = min(first[a, b], time)
    wrote_to, everyone = set(first), NeighbourSettings("all")
    pairs = strangers(snapshot.size, wrote_to)
    initial = {(a, b) for a, b in wrote_to if first[a, b] <= first[b, a]}
    reciprocal = {(a, b) for a, b in wrote_to if (b, a) in wrote_to}
    assert_agree(scores_of(Cfbpr.fit(snapshot, everyone)), cosine_votes(snapshot.size, initial, pairs))
    assert_agree(scores_of(Ropr.fit(snapshot, everyone)), cosine_votes(snapshot.size, reciprocal, pairs))
    indices = nx.adamic_adar_index(nx.Graph(list(wrote_to)), pairs)
    assert_agree(scores_of(AdamicAdar.fit(snapshot)), {(u, v): index for u, v, index in indices})


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "settings",
    [
        CfrprSettings("all"),
        CfrprSettings(5),
        CfrprSettings(s=1.0),
        CfrprSettings(s_taste=0.2, s_attraction=0.9, taste_agreement=3, attraction_agreement=1.5),
        CfrprSettings(5, as_published=True),
    ],
)
def test_cfrpr(seed, settings):
    messages, snapshot = random_log(seed)
    expected = cfrec(snapshot.size, {(a, b) for a, b, _ in messages}, settings)
    assert_agree(scores_of(Cfrpr.fit(snapshot, settings)), expected)


@pytest.fixture(scope="module")
def library():
    quartiles = pl.DataFrame({"venue": ["Example Journal of Climate", "example journal of robots"], "quartile": [1, 4]})
    grants = pl.DataFrame({"holder": ["Researcher 002", "Researcher 005"], "level": ["national", "regional"]})
    return snapshot_of(*peer_tables(40).values(), quartiles, grants)


@pytest.fixture(scope="module")
def blend(library):
    return Crbpr.fit(library, CrbprSettings(topics=8))


def wrote_to_in(snapshot):
    teams = snapshot.authorships.group_by("paper").agg("person")["person"].to_list()
    coauthors = nx.Graph(pair for team in teams for pair in combinations(team, 2))
    coauthors.add_nodes_from(range(snapshot.size))
    return coauthors, set(coauthors.to_directed().edges) | set(snapshot.contacts.select("sender", "recipient").rows())


def csim(snapshot, state):
    coauthors, wrote_to = wrote_to_in(snapshot)
    quality, theta = person_quality(snapshot), state["mixtures"].astype(float)
    output = defaultdict(set)
    for institution, paper in snapshot.affiliations.drop_nulls("paper").select("institution", "paper").rows():
        output[institution].add(paper)
    works_at = [snapshot.works_at[[u]].indices for u in range(snapshot.size)]

    def tie(a, b):
        return 0.5 if a == b else len(output[a] & output[b]) / (len(output[a]) + len(output[b]) or 1)

    def parts(u, v):
        delta = coauthors.degree[u] / (coauthors.degree[u] + 5)
        [(_, _, adamic_adar)] = nx.adamic_adar_index(coauthors, [(u, v)])
        path = nx.single_source_shortest_path_length(coauthors, u, cutoff=3).get(v, math.inf)
        return [
            (1 - jensenshannon(theta[u], theta[v], base=2) ** 2) * quality[v],
            delta * adamic_adar + (1 - delta) / path,
            max(tie(a, b) for a in works_at[u] for b in works_at[v]),
        ]

    raw = {pair: np.array(parts(*pair)) for pair in strangers(snapshot.size, wrote_to)}
    highest = defaultdict(lambda: np.full(3, 1e-12))
    for (u, _), values in raw.items():
        highest[u] = np.maximum(highest[u], values)
    return {(u, v): (x / highest[u]) @ state["weights"] * (x > 0).sum() / 3 for (u, v), x in raw.items()}


def test_msbpr_is_the_formula_and_not_symmetric(library, blend):
    found = scores_of(Msbpr(library, blend.settings, blend.state))
    assert_agree(found, csim(library, blend.state))
    assert np.mean([abs(score - found[v, u]) > 0.01 for (u, v), score in found.items()]) > 0.5


def test_crbpr(library, blend):
    one_way = csim(library, blend.state)
    content = {(u, v): 2 / (1 / score + 1 / one_way[v, u]) for (u, v), score in one_way.items()}
    wrote_to = wrote_to_in(library)[1]
    collaborative = cfrec(library.size, wrote_to, blend.settings)
    known = {u for u, _ in wrote_to} | {v for _, v in wrote_to}

    def scaled(scores, u, v):
        return scores[u, v] / (max(score for (asker, _), score in scores.items() if asker == u) or 1)

    expected = {
        (u, v): 0.6 * scaled(content, u, v) + 0.4 * scaled(collaborative, u, v) if u in known else one_way[v, u]
        for u, v in content
    }
    assert len(known) < library.size, "a newcomer must be among them, to test the cold start"
    assert_agree(scores_of(blend), expected)


def test_without_content_crbpr_is_cfrpr():
    snapshot = random_log(0)[1]
    assert scores_of(Crbpr.fit(snapshot)) == scores_of(Cfrpr.fit(snapshot))


def test_g_index(library):
    cited = Counter(library.citations["cited"])
    for person, found in enumerate(g_index(library)):
        counts = sorted((cited[paper] for paper in library.wrote[[person]].indices), reverse=True)
        assert found == max(g for g in range(len(counts) + 1) if sum(counts[:g]) >= g * g)


def test_unknown_quality_is_neutral_and_a_record_moves_it():
    papers = pl.DataFrame({"title": list("WXYZ"), "authors": ["Al", "Bo", "Cy", "Di"], "venue": ["V1", "V4", "V", "V"]})
    quartiles = pl.DataFrame({"venue": ["V1", "V4"], "quartile": ["Q1", "Q4"]})
    best, worst, unknown, funded = person_quality(
        snapshot_of(papers, quartiles, pl.DataFrame({"holder": ["Di"], "level": ["national"]}))
    )
    assert worst < unknown == pytest.approx(0.5)
    assert min(best, funded) > unknown


def test_the_greedy_search_favours_the_part_that_predicts():
    parts = np.random.default_rng(0).random((200, 30, 3), dtype=np.float32)
    assert greedy_weights(parts, parts[..., 1] > 0.95)[1] > 0.8


def test_people_with_the_same_topics_read_different_parts_of_their_cell():
    size = 2 * MOST_READ_PER_CELL
    snapshot = snapshot_of(pl.DataFrame({"id": range(size), "name": range(size), "capacity": 1}))
    content = Content(snapshot, np.full((size, 2), 0.5, np.float32), np.ones((1, 2), np.float32))
    candidates = content.parts(np.arange(50, dtype=np.int32), peer_rules(snapshot), 10).candidates
    assert (candidates.min() >= 0, len(np.unique(candidates)) > 400) == (True, True)
