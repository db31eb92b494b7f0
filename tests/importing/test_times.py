from datetime import UTC, datetime

import pytest

from reciproca.errors import InputError

DAY = datetime(2024, 1, 31, tzinfo=UTC).timestamp()
AFTERNOON = DAY + 14 * 3600 + 5 * 60
NEW_YEAR = datetime(2024, 1, 1, tzinfo=UTC).timestamp()


@pytest.fixture
def times(read):
    def read_times(*cells, header="time", **options):
        rows = "".join(f"a;b;{cell}\n" for cell in cells)
        return read(f"source;target;{header}\n{rows}", **options).values("contacts", "time")

    return read_times


@pytest.mark.parametrize(
    "written",
    [
        "2024-01-31T14:05:00Z",
        "2024-01-31 15:05:00+01:00",
        "2024/1/31 14:05",
        "31.01.2024 14:05",
        "1/31/24 2:05 PM",
        "Wed, 31 Jan 2024 14:05:00 +0000",
        "Wed 31/01/2024 14:05",
        "1706709900",
        "1,706,709,900",
        "1706709900000",
        "1706709900000000000",
        "20240131140500",
        "45322,5868055556",
    ],
)
def test_one_moment_however_it_is_spelt(times, written):
    assert times(written) == [AFTERNOON]


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["2024", "202401", "2024"], [NEW_YEAR, NEW_YEAR]),
        (["202401"], [NEW_YEAR]),
        (["20240131", "20240131", "20241331"], [DAY, DAY]),
        (["45322", "0", "45322"], [DAY, DAY]),
        (["2024-01-31", "5", "2024-01-31"], [DAY, DAY]),
        (["2024-01-31", "2024", "n/a", ""], [DAY, NEW_YEAR, None, None]),
        (["0", "2024", "45322", "200000000"], [0, 2024, 45322, 2e8]),
        (["31 Jan", "14:05 01/02/2024", "2024-13-01", "2024-01-31"], [DAY]),
    ],
)
def test_the_column_decides_and_a_misfit_is_left_out(times, cells, seconds):
    assert times(*cells) == seconds


def test_a_header_can_say_that_numbers_are_seconds(times):
    assert times("45322", header="seconds") == [45322]


def test_a_date_and_a_clock_time_in_two_columns(times):
    assert times("2024-01-31;14:05", "2024-01-31;", header="date;time") == [AFTERNOON, DAY]


@pytest.mark.parametrize("cells", [["01/02/2024"], ["01.02.2024"], ["01/02/2024", "31/01/2024", "01/31/2024"]])
def test_day_and_month_are_never_guessed(times, cells):
    with pytest.raises(InputError, match=r"line 2.*--day-first"):
        times(*cells)


def test_the_order_comes_from_the_column_or_the_user(times):
    assert times("01/02/2024", "31/01/2024") == [DAY + 86_400, DAY]
    assert times("01/02/2024", day_first=False) == [NEW_YEAR + 86_400]
