"""What holds for every peer model."""

from functools import cache

import numpy as np
import polars as pl
import pytest
from communities import contacts, generated_snapshot, peer_tables, snapshot_of
from polars.testing import assert_frame_equal

from reciproca.community.cache import Cache
from reciproca.engine.peers.registry import MODELS, peer_model
from reciproca.engine.peers.rules import Filters, peer_rules
from reciproca.engine.peers.spread import spread
from reciproca.graph_schema.store import Head

pytestmark = pytest.mark.parametrize("name", MODELS)

CUT = 1_672_531_200  # the start of 2023


@cache
def fitted(name):
    return peer_model(name).fit(generated_snapshot())


def lists(model, k=10, rules=None):
    return model.suggest(np.arange(model.snapshot.size), k, rules or peer_rules(model.snapshot))


def test_lists_are_full_sorted_and_hold_only_strangers(name):
    model = fitted(name)
    rows = lists(model)
    assert rows["rank"].to_list() == list(range(1, 11)) * model.snapshot.size
    assert not rows.select("person", "peer").is_duplicated().any()
    assert rows.select((pl.col("score").diff() <= 0).over("person").all()).item()
    assert rows["score"].is_between(0, 1e6).all()
    assert not (rows["person"] == rows["peer"]).any()
    assert not model.snapshot.network.in_touch[rows["person"].to_numpy(), rows["peer"].to_numpy()].any()


def test_a_long_list_has_every_eligible_person(name):
    model = fitted(name)
    size = model.snapshot.size
    assert lists(model, k=500).height == size * (size - 1) - model.snapshot.network.in_touch.nnz


def test_rules_apply_before_the_cut(name):
    model = fitted(name)
    rules = peer_rules(model.snapshot, Filters(other_institutions=True))
    rules.allowed[::2] = False
    rows = lists(model, 5, rules)
    works_at = model.snapshot.works_at
    assert rows.height == 5 * model.snapshot.size
    assert (rows["peer"] % 2 == 1).all()
    assert (works_at[rows["person"].to_numpy()] * works_at[rows["peer"].to_numpy()]).nnz == 0


def test_one_person_gets_the_same_list_as_in_a_batch(name):
    model = fitted(name)
    assert_frame_equal(model.suggest(np.array([7]), 10, peer_rules(model.snapshot)), lists(model).filter(person=7))


def test_a_refit_and_a_cached_fit_give_the_same_lists(name, tmp_path):
    model, kind, store = fitted(name), peer_model(name), Cache(tmp_path, Head("store", 1, 1))
    store.save("model", model.state)
    assert_frame_equal(lists(kind(model.snapshot, model.settings, store.load("model"))), lists(model), check_exact=True)
    assert_frame_equal(lists(kind.fit(model.snapshot)), lists(model), check_exact=True)


def test_a_text_gets_a_full_list_even_with_no_known_word(name):
    model = fitted(name)
    for text in ("glacier drought", "zzz"):
        assert model.described_for_text(text, 10, peer_rules(model.snapshot))["peer"].n_unique() == 10


def test_nothing_after_the_cut_changes_a_ranking(name):
    tables = peer_tables()
    past_only = {
        "people": tables["people"],
        "papers": tables["papers"].filter(pl.col("year") < 2023),
        "contacts": tables["contacts"].filter(pl.col("time").dt.epoch("s") < CUT),
    }
    early = past_only["papers"]["id"].str.join(";").item()
    future = [
        pl.DataFrame(
            {
                "title": ["Glacier qubit auction neologism"],
                "authors": "Aaron Later;Researcher 001;Researcher 002",
                "affiliations": "Later College;Later College;Later College",
                "references": early,
                "year": 2023,
            }
        ),
        pl.DataFrame({"holder": ["Researcher 003"], "level": "national", "year": 2024}),
        contacts(("Abel Later", "Researcher 004", CUT)),
        contacts(("Researcher 005", "Researcher 013", CUT + 1)).with_columns(kind=pl.lit("decline")),
    ]
    without, with_future = snapshot_of(*past_only.values()), snapshot_of(*tables.values(), *future)
    expected, found = (lists(peer_model(name).fit(snapshot.before(CUT))) for snapshot in (without, with_future))
    assert_frame_equal(found, expected, check_exact=True)


@pytest.mark.parametrize(
    "table",
    [
        contacts(("a", "b")),
        contacts(("a", "b", 5), ("c", "d", 9), ("b", "c", 12)),
        pl.DataFrame({"name": ["Al", "Bo", "Cy"]}),
        pl.DataFrame({"name": ["Al", "Bo", "Cy"], "interests": ["graphs", "graphs", None]}),
        pl.DataFrame({"title": ["The", "Graphs"], "authors": ["Al;Bo", "Cy"]}),
        pl.DataFrame({"title": ["The"], "authors": ["Al"], "year": [2020]}),
    ],
    ids=["one contact", "one-way log", "names", "interests", "undated papers", "one author"],
)
def test_the_smallest_communities(name, table):
    snapshot = snapshot_of(table)
    rows = lists(peer_model(name).fit(snapshot))
    assert rows.height == snapshot.size * (snapshot.size - 1) - snapshot.network.in_touch.nnz
    assert rows["score"].is_finite().all()


def test_spreading_keeps_lists_full_and_lowers_the_highest_load(name):
    model = fitted(name)
    rows = spread(model, np.arange(model.snapshot.size), 5, peer_rules(model.snapshot))
    assert rows["rank"].to_list() == list(range(1, 6)) * model.snapshot.size
    assert not rows.select("person", "peer").is_duplicated().any()
    assert rows["peer"].unique_counts().max() < lists(model, 5)["peer"].unique_counts().max()
