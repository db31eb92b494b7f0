import numpy as np
import polars as pl
import pytest
from communities import contacts, peer_tables, snapshot_of
from support import shared

from reciproca.engine.peers.learned.model import Learned
from reciproca.engine.peers.learned.signals import SIGNALS
from reciproca.engine.peers.registry import MODELS


def values(rows, **wanted):
    return dict(rows.filter(**wanted).select("metric", "value").iter_rows())


def test_metrics_by_hand(community):
    past = [("hub", name, time) for time, name in enumerate("abcdef")] + [("a", "b", 6), ("a", "c", 7)]
    # Popularity offers d: a, b. It offers a, e and f: d first, then e or a.
    future = [("d", "a", 10), ("a", "d", 11), ("e", "f", 12)]
    community.import_files(contacts(*past, *future))
    rows = community.evaluate_peers(["popularity"], [2], splits=1, window=0.2)
    found = values(rows, group="all")
    # Judged: d (IC and RC hit), a (RC hit), e (its IC, to f, is missed).
    assert found["ic_precision"] == pytest.approx(1 / 6)
    assert found["ic_recall"] == pytest.approx(1 / 2)
    assert found["rc_precision"] == pytest.approx(2 / 6)
    assert found["rc_recall"] == 1
    assert found["rc_f1"] == found["success_rate"] == pytest.approx(2 / 3)
    assert found["mae"] == pytest.approx(((0 + 2 / 3) + (0 + 1) + (1 + 2 / 3)) / 6)
    assert found["coverage"] == pytest.approx(4 / 7)
    assert values(rows, group="established")["success_rate"] == 1
    assert values(rows, group="newcomers")["success_rate"] == pytest.approx(1 / 2)


def test_the_whole_protocol_from_the_command_line(community, cli, tmp_path):
    community.import_files(*peer_tables().values())
    run = cli("evaluate", "peers", "--splits", 1, "--window", 0.3, "--plots", tmp_path / "plots", "--format", "json")
    rows = pl.DataFrame(run.json, infer_schema_length=None)
    assert set(rows["model"]) == set(MODELS)
    assert {"alpha=0.6", "s=1.0", "without topics"} < set(rows["variant"])
    assert rows.select(pl.col("value").is_between("low", "high").all()).item()
    assert {file.stem for file in (tmp_path / "plots").iterdir()} == {"accuracy", "newcomers", "sweeps", "signals"}
    precision = rows.filter(variant="", group="all", k=5, metric="rc_precision")
    assert precision.filter(model="learned")["value"][0] > 2 * precision.filter(model="popularity")["value"][0]
    table = cli("evaluate", "peers", "--model", "cfrpr", "--quick", "--spread").out
    assert all(word in table for word in ("rc_precision", "gini", "newcomers", "spread"))


def test_an_undated_log_cannot_be_evaluated(community, cli):
    community.import_files(contacts(("a", "b"), ("b", "c")))
    run = cli("evaluate", "peers")
    assert run.code == 2
    assert "dated history" in run.err


def test_little_history_gives_the_prior_and_more_moves_it():
    def distance(*tables):
        weights = Learned.fit(snapshot_of(*tables)).state["weights"]
        return np.abs(weights["weight"].to_numpy() - [SIGNALS[name].prior for name in weights["signal"]]).max()

    assert distance(contacts(("a", "b", 1), ("b", "a", 2), ("c", "d", 3))) < 1e-6
    assert distance(peer_tables()["contacts"]) > 0.05
    assert distance(peer_tables()["contacts"].drop("time")) > 0.02


def test_on_real_messages_the_default_beats_the_papers_models(community):
    community.import_files(shared("contacts/CollegeMsg.txt.gz"))
    rows = community.evaluate_peers(["learned", "cfrpr", "cfbpr"], [10], variants=False)
    learned, cfrpr, cfbpr = rows.filter(group="all", metric="rc_precision")["value"]
    assert learned > 1.4 * cfrpr > 1.4 * cfbpr
