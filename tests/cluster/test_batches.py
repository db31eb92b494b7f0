"""Large results on one machine: Parquet, and rows printed as they come."""

import errno
import io
import json

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from reciproca import InputError
from reciproca.community.batches import sorted_by
from reciproca.community.spreadsheets import write_csv
from reciproca.engine.crew import Crew
from reciproca.engine.threads import BLOCKS_AHEAD_PER_THREAD, THREADS


@pytest.mark.parametrize("spread", [False, True])
def test_every_format_has_the_rows_of_one_batch(loaded, cli, tmp_path, monkeypatch, spread):
    command = ["recommend", "--all", *["--spread"] * spread]
    assert "Wrote 800 rows" in cli(*command, "--output", tmp_path / "[lists].parquet").err
    as_csv, as_json = cli(*command, "--format", "csv").out, cli(*command, "--format", "json").json
    monkeypatch.setattr("reciproca.community.batches.ROWS_PER_BATCH", 10_000)
    rows, text = loaded.recommend_all(spread=spread), io.BytesIO()
    write_csv(rows, text)
    assert_frame_equal(pl.read_parquet(tmp_path / "[lists].parquet", glob=False), rows, check_exact=True)
    assert (as_csv, as_json) == (text.getvalue().decode(), json.loads(rows.write_json()))


def test_a_long_table_has_one_header(loaded, cli, monkeypatch):
    monkeypatch.setattr("reciproca.cli.output.MOST_DRAWN_ROWS", 20)
    lines = cli("recommend", "--all").out.splitlines()
    assert [line.startswith("researcher") for line in lines] == [True] + [False] * 800


def test_routes_in_batches_are_those_of_one_batch(loaded, cli, questions, tmp_path, monkeypatch):
    batches = []
    count = loaded.write_routes(batches.extend, questions, 3)
    assert cli("route", "--questions", questions, "-k", 3, "--output", tmp_path / "routes.parquet").out == ""
    monkeypatch.setattr("reciproca.community.expert_rows.ROWS_PER_BATCH", 10_000)
    rows = loaded.route_questions(questions, 3)
    assert len(batches) > 2
    assert count == rows.height == 180
    assert_frame_equal(pl.read_parquet(tmp_path / "routes.parquet"), rows, check_exact=True)


@pytest.mark.parametrize("spread", [False, True])
def test_no_rows_still_have_columns(loaded, cli, tmp_path, spread):
    assert loaded.write_recommendations(tmp_path / "none.parquet", topic="alchemy", spread=spread) == 0
    assert pl.read_parquet_schema(tmp_path / "none.parquet") == loaded.recommend_all().schema
    assert cli("recommend", "--all", "--topic", "alchemy", "--format", "json").json == []


def test_a_file_is_replaced_only_on_request_and_only_when_complete(loaded, cli, write, questions, monkeypatch):
    path = write("out/routes.parquet", "earlier")
    command = "route", "--questions", questions, "--record", "--output", path

    def fill_the_disk(rows, draft, **options):
        draft.write_bytes(b"PAR1")
        assert list(path.parent.rglob("*.parquet")) == [path]
        raise OSError(errno.ENOSPC, "No space left on device")

    assert "--overwrite" in cli(*command).err
    with monkeypatch.context() as patch:
        patch.setattr(pl.LazyFrame, "sink_parquet", fill_the_disk)
        assert "No space left" in cli(*command, "--overwrite").err
    assert (path.read_text(), list(path.parent.iterdir())) == ("earlier", [path])
    assert loaded._view().snapshot.invitations.is_empty()
    assert cli(*command, "--overwrite").code == 0
    assert loaded._view().snapshot.invitations.height == pl.read_parquet(path).height > 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["recommend", "--all", "--output", "lists.csv"], "must end in .parquet"),
        (["recommend", "Researcher 001", "--output", "lists.parquet"], "go with --all"),
        (["route", "why", "--output", "routes.parquet"], "goes with --questions"),
    ],
)
def test_a_mistake_names_its_cause(loaded, cli, arguments, cause):
    run = cli(*arguments)
    assert (run.code, run.out) == (2, "")
    assert cause in run.err


def test_sorting_on_disk_is_stable(monkeypatch, tmp_path):
    monkeypatch.setattr("reciproca.community.batches.ROWS_PER_BATCH", 10)
    monkeypatch.setattr("reciproca.community.batches.MOST_BYTES_IN_MEMORY", 100)
    rows = pl.select(person=pl.int_range(600).shuffle(0) // 3, arrival=pl.int_range(600))
    batches = list(sorted_by("person", rows.iter_slices(7), rows_each=3))
    assert max(map(len, batches)) <= 40
    assert_frame_equal(pl.concat(batches), rows.sort("person", "arrival"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    with pytest.raises(InputError, match="TMPDIR"):
        list(sorted_by("person", [rows], rows_each=3))


def test_scoring_waits_for_a_slow_reader():
    done = []
    results = Crew(None, None).map(lambda model, rules, block: done.append(block), range(10_000))
    next(results)
    results.close()
    assert len(done) == BLOCKS_AHEAD_PER_THREAD * THREADS + 1
