"""A table that is read in chunks gives what it would give whole."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reciproca.errors import InputError
from reciproca.loaders.files import InputFile
from reciproca.loaders.tables import grid, streaming

EARLY = 40


def log(early, late, header="source;target;time\n"):
    """The first chunks hold only the early row."""
    return header + f"{early}\n" * EARLY + "".join(f"{row}\n" for row in late)


@pytest.fixture
def small_chunks(monkeypatch):
    def shrink(characters=100):
        monkeypatch.setattr(grid, "CHARACTERS_PER_CHUNK", characters)
        monkeypatch.setattr(streaming, "MESSAGES_PER_CHUNK", 15)

    return shrink


@pytest.mark.parametrize(
    "table",
    [
        pytest.param(log("a;b;5", ["b;a;5", "a;b;5", "a;a;5", "a;b;soon"]), id="repeats"),
        pytest.param(log("a;b;01/02/2024", ["a;b;31/01/2024"]), id="day first"),
        pytest.param(log("a;b;2024", [f"a;b;{n}" for n in range(20)]), id="seconds that start like years"),
        pytest.param(log("a;b;5", ["a;b;2024-01-31"] * 41), id="numbers among dates"),
        pytest.param(log("1.034;7;5", ["1.5;7;5"]), id="ids that start like grouped numbers"),
        pytest.param(log("1 2 3", [f"1 2 {n}000" for n in range(1, 50)], ""), id="times that start like ratings"),
        pytest.param(log("1 2", ["1 2 -1 70000"] * 50, "# comment\n"), id="wider edges"),
        pytest.param(log("1;1;01/02/2024", ["2;1;31/01/2024"], "Id;PostTypeId;CreationDate\n"), id="posts"),
        pytest.param(log("T;Ada Byron, Alan Turing", ["U;Ada"], "title;authors\n"), id="papers"),
    ],
)
def test_the_whole_column_decides(read, small_chunks, table):
    def outcome():
        found = read(table)
        (report,) = found.reports
        rows = [sorted(map(str, found[name])) for name in ("contacts", "declines", "questions", "papers")]
        return rows, report.records, report.notes, report.rejected().rows()

    whole = outcome()
    small_chunks()
    assert outcome() == whole
    assert any(whole[0])


def test_repeats_are_numbered_within_the_file(read, small_chunks):
    small_chunks()
    assert read(log("a;b;5", [])).values("contacts", "occurrence") == list(range(EARLY))


def test_an_order_that_no_chunk_shows_is_asked_for(read, small_chunks):
    small_chunks()
    with pytest.raises(InputError, match=r"line 2:.*--day-first"):
        read(log("a;b;01/02/2024", ["a;b;31/01/2024", "a;b;01/31/2024"]))


@given(
    st.lists(st.lists(st.text('ab ,;"\né', max_size=6), min_size=2, max_size=4), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.integers(1, 40),
)
def test_cells_and_lines_are_those_of_the_csv_module(write, small_chunks, rows, separator, characters):
    small_chunks(characters)
    writer, expected = csv.writer(text := io.StringIO(), delimiter=separator), []
    for row in rows:
        expected.append((text.getvalue().count("\n") + 1, row))
        writer.writerow(row)
    chunks = grid.text_grids(InputFile(write("table", text.getvalue())), separator)
    assert [row for chunk in chunks for row in chunk.rows()] == expected
