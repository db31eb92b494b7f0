"""The same rows from real worker processes, whatever befalls them."""

import pickle
import socket
import sys

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from reciproca import Community, ReciprocaError
from reciproca.community.replicas import Replica, packed


def assert_same(rows, expected):
    assert expected.height
    assert_frame_equal(rows, expected, check_exact=True)


def interrupted(db, label, event):
    """A community in which `event` happens once, after the first step of the stage with this label."""
    events = [event]

    def progress(steps, stage, total=None):
        for step in steps:
            yield step
            if stage == label and events:
                events.pop()()

    return Community(db, progress=progress), events


def test_peer_models_give_the_same_rows(loaded, dask):
    for model in ("learned", "crbpr", "cfrpr", "msbpr"):
        expected = loaded.recommend_all(3, model)
        assert_same(loaded.recommend_all(3, model, scheduler=dask.address), expected)


def test_filters_spreading_and_live_events_hold(loaded, dask, cli, tmp_path):
    first, second = loaded.recommend("Researcher 001")["peer"][:2]
    loaded.record_contact("Researcher 001", first)
    assert cli("contact", "Researcher 001", second, "--decline").code == 0
    expected = loaded.recommend_all(spread=True, other_institutions=True, active_since=2020)
    options = "--spread", "--other-institutions", "--active-since", 2020, "--scheduler", dask.address
    run = cli("recommend", "--all", *options, "--output", tmp_path / "lists.parquet")
    assert (run.code, run.err.count("\n")) == (0, 1)
    assert_same(pl.read_parquet(tmp_path / "lists.parquet"), expected)


@pytest.mark.parametrize("options", [{"budget": None}, {"budget": 2}, {"model": "papers"}, {"model": "svdpp"}])
def test_routing_gives_the_same_rows(loaded, dask, questions, options):
    expected = loaded.route_questions(questions, 2, **options)
    assert_same(loaded.route_questions(questions, 2, scheduler=dask.address, **options), expected)


def test_recorded_invitations_count_in_the_next_job(loaded, dask, cli, questions, tmp_path):
    loaded.add_answer(9001, question=1, answerer="Researcher 002", body="protein folding enzyme")
    for name in ("first.parquet", "second.parquet"):
        expected = loaded.route_questions(questions, 2, budget=3)
        options = "-k", 2, "--budget", 3, "--record", "--scheduler", dask.address, "--output", tmp_path / name
        assert f"Recorded {expected.height} " in cli("route", "--questions", questions, *options).err
        assert_same(pl.read_parquet(tmp_path / name), expected)
    assert pl.read_parquet(tmp_path / "*.parquet")["expert_id"].unique_counts().max() == 3


def test_the_model_is_sent_once_and_nothing_is_left(loaded, dask, monkeypatch):
    sent, scatter = [], type(dask.client).scatter
    monkeypatch.setattr(
        type(dask.client), "scatter", lambda *given, **options: sent.append(1) or scatter(*given, **options)
    )
    loaded.recommend_all(spread=True, scheduler=dask.address)
    assert sent == [1]
    dask.until(lambda: not any(dask.client.has_what().values()))


def test_a_job_holds_only_its_own_questions():
    questions = pl.DataFrame({"tags": [[f"a tag with the number {number}"] for number in range(10_000)]})
    job = Replica.job(len, [questions[5:7]], None)
    assert len(job) < 2000
    assert_same(pickle.loads(job)[1][0], questions[5:7])


def test_reasons_hold_only_their_own_text(loaded):
    rows = loaded.recommend("Researcher 001", k=3)
    assert 1 <= pickle.dumps(rows).count("Wrote “".encode()) <= 3


def test_workers_get_no_addresses(loaded):
    loaded.import_files(pl.DataFrame({"name": ["Researcher 001"], "email": ["someone@example.org"]}))
    loaded.import_files(pl.DataFrame({"source": ["someone@example.org"], "target": ["Researcher 002"]}))
    view = loaded._view()
    assert view.snapshot.aliases["alias"].str.contains("someone@example.org").any()
    assert b"@example.org" not in packed(
        loaded._peer_model(view, "popularity", None), None, view.settled, view.snapshot
    )


def test_a_worker_is_killed_in_the_middle_of_routing(loaded, dask, db, questions, monkeypatch):
    monkeypatch.setattr("reciproca.engine.experts.contract.CELLS_PER_BATCH", 1)
    expected = loaded.route_questions(questions, 1)
    community, events = interrupted(db, "Routing", lambda: dask.kill_workers(1))
    with community:
        assert_same(community.route_questions(questions, 1, scheduler=dask.address), expected)
    assert not events


def test_every_worker_is_killed_and_another_takes_over(loaded, dask, db, tmp_path):
    expected = loaded.recommend_all()
    community, events = interrupted(db, "Ranking", lambda: (dask.kill_workers(len(dask.workers)), dask.add_workers(1)))
    with community:
        community.write_recommendations(tmp_path / "lists.parquet", scheduler=dask.address)
    assert not events
    assert_same(pl.read_parquet(tmp_path / "lists.parquet"), expected)


@pytest.fixture
def refusal(loaded, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("reciproca.community.cluster.SECONDS_TO_ANSWER", 1)

    def message(address):
        run = cli("recommend", "--all", "--scheduler", address, "--output", tmp_path / "out" / "lists.parquet")
        assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)
        assert not list((tmp_path / "out").iterdir())
        return run.err

    return message


def test_a_missing_extra_is_named(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "--extra cluster" in refusal("tcp://127.0.0.1:0")


def test_each_fault_of_a_cluster_gives_one_message(refusal, bare_dask, write, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "No Dask scheduler can be reached" in refusal(f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    assert "is empty" in refusal("")
    assert "no running worker" in refusal(bare_dask.address)
    bare_dask.add_workers(1, "sys.modules['reciproca'] = None")
    assert "does not have reciproca" in refusal(bare_dask.address)
    bare_dask.kill_workers(1)
    other = write("other/reciproca/__init__.py", "__version__ = '0.1.0'").parent.parent
    bare_dask.add_workers(1, f"sys.path.insert(0, {str(other)!r})")
    assert "another version of reciproca" in refusal(bare_dask.address)


def test_losing_the_scheduler_leaves_no_file(loaded, dask, db, tmp_path, monkeypatch):
    """This ends the cluster that the other tests share, so it comes last."""
    monkeypatch.setattr("reciproca.community.cluster.SECONDS_TO_ANSWER", 3)
    community, _ = interrupted(db, "Ranking", lambda: (dask.client.close(), dask.scheduler.kill()))
    with community, pytest.raises(ReciprocaError, match="Lost the scheduler"):
        community.write_recommendations(tmp_path / "out" / "lists.parquet", scheduler=dask.address)
    assert not list((tmp_path / "out").iterdir())
