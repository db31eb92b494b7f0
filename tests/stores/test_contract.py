"""What every store must do."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import polars as pl
import pytest

from reciproca import NotFoundError, StoreError
from reciproca.graph_schema.address import open_store
from reciproca.graph_schema.facts import FLAG, INTEGER, SECONDS, TABLES, TEXT
from reciproca.graph_schema.store import Change

AWKWARD = 'Zoë "O\'Neil" \\n\n\t`x` $y {z} 张 🙂 '


@pytest.fixture
def store(address):
    with closing(open_store(address, create=True)) as opened:
        yield opened


def people(source, **names):
    return {"people": pl.DataFrame({"person": list(names), "name": list(names.values()), "source": source})}


def messages(source, times):
    rows = {"time": list(map(float, times)), "sender": "a", "recipient": "b", "occurrence": 0, "source": source}
    return {"contacts": pl.DataFrame(rows)}


def names(store):
    return dict(TABLES["people"].current(store.read()[1]["people"]).select("person", "name").iter_rows())


def record_live(store, moments):
    store.commit(
        [Change(TABLES["contacts"], TABLES["contacts"].encode(messages("live", moments)["contacts"]))], live=True
    )


def times(store, after=0):
    return store.read(after)[1]["contacts"]["time"].to_list()


def example(kind, row):
    if isinstance(kind, pl.List):
        return [example(kind.inner, row), example(kind.inner, row + 1)]
    if isinstance(kind, pl.Struct):
        return {field.name: example(field.dtype, row) for field in kind.fields}
    return {TEXT: f"{AWKWARD}{row}", INTEGER: -(2**62) + row, SECONDS: 1.1e9 + row / 7, FLAG: row % 2 == 0}[kind]


@pytest.mark.parametrize("size", [3, 120])
def test_every_column_of_every_table_comes_back_as_written(store, size):
    facts = {}
    for name, table in TABLES.items():
        rows = [{column: example(kind, row) for column, kind in table.columns.items()} for row in range(size)]
        rows[0] |= dict.fromkeys(table.value_columns)
        facts[name] = pl.DataFrame(rows, schema=table.columns).with_columns(source=pl.lit(AWKWARD))
    store.append([facts])
    head, stored = store.read()
    assert (head.revision, head.settled) == (1, 1)
    for name, rows in facts.items():
        assert stored[name].select(rows.columns).rows() == rows.rows(), name


def test_only_a_writer_creates_a_database(address):
    with pytest.raises(StoreError, match="There is no database"):
        open_store(address)
    open_store(address, create=True).close()
    with closing(open_store(address)) as store:
        assert store.head().revision == 0


def test_importing_again_changes_nothing(store):
    facts = people("staff", a="Ada") | messages("log", range(200))
    assert store.append([facts]).written == {"people": 1, "contacts": 200}
    head = store.head()
    again = store.append([facts], replace=["staff", "log"])
    assert (again.written, again.removed, store.head()) == ({}, {}, head)


def test_a_later_import_updates_by_id(store):
    store.append([people("staff", a="Ada", b="Bo")])
    store.append([people("staff", a="Ada Lovelace")])
    assert store.read()[1]["people"]["name"].to_list() == ["Bo", "Ada Lovelace"]


def test_replace_removes_what_the_source_no_longer_holds(store):
    store.append([messages("log", range(200)), people("staff", a="Ada")])
    tally = store.append([messages("log", range(100, 210))], replace=["log"])
    assert (tally.written, tally.removed) == ({"contacts": 10}, {"contacts": 100})
    assert (times(store), names(store)) == (list(range(100, 210)), {"a": "Ada"})


def test_dropping_a_source_uncovers_what_others_said(store):
    store.append([people("staff", a="Ada")])
    store.append([people("web", a="A. L.", b="Bo")])
    store.drop_source("web")
    assert names(store) == {"a": "Ada"}
    with pytest.raises(NotFoundError, match="web"):
        store.drop_source("web")


def test_live_events_are_read_as_changes_since_a_revision(store):
    store.append([messages("log", [1])])
    for time in (2, 3):
        record_live(store, [time])
    assert (store.head().revision, store.head().settled) == (3, 1)
    assert [times(store, after) for after in range(4)] == [[1, 2, 3], [2, 3], [3], []]
    store.append([messages("log", [4])])
    assert (store.head().settled, times(store)) == (4, [1, 2, 3, 4])


def test_an_unfinished_batch_is_invisible_and_a_failed_one_leaves_nothing(store, address):
    store.append([messages("log", range(100))])
    head, facts = store.read()
    table = TABLES["contacts"]

    def changes():
        yield Change(table, added=table.encode(messages("log", [500])["contacts"]))
        yield Change(table, removed=facts["contacts"].select("revision", "ordinal").head(10))
        with closing(open_store(address)) as reader:
            assert (reader.head(), times(reader)) == (head, list(range(100)))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        store.commit(changes())
    assert (store.head(), times(store)) == (head, list(range(100)))
    store.append([messages("log", [100])])
    assert times(store) == list(range(101))


def test_two_writers_both_create_and_nothing_is_lost_or_doubled(address):
    start = threading.Barrier(2)

    def write(number):
        start.wait()
        with closing(open_store(address, create=True)) as store:
            store.append([messages("log", [0])])
            for event in range(5):
                record_live(store, [number + event])

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, [1, 6]))
    with closing(open_store(address)) as store:
        assert (store.head().revision, sorted(times(store))) == (11, list(range(11)))


def test_a_reader_sees_whole_batches_only(store):
    store.append([messages("log", range(100))])

    def replace_often():
        for start in range(100, 900, 100):
            store.append([messages("log", range(start, start + 100))], replace=["log"])

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(replace_often)
        while not writing.done():
            seen = times(store)
            assert seen == list(range(int(seen[0]), int(seen[0]) + 100))
        writing.result()


def test_turns_do_not_overlap(store):
    def count_one_more(_):
        with store.own_turn():
            record_live(store, [len(times(store))])

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(count_one_more, range(6)))
    assert times(store) == list(range(6))
