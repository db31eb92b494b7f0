"""Add many nodes and relationships, with as few index lookups as can be: at most one for each node."""

from collections import defaultdict

import polars as pl
from neo4j.exceptions import ConstraintError

from reciproca.errors import StoreError
from reciproca.graph_schema.graph import END, START, Kind, Node, Relationship
from reciproca.graph_schema.neo4j import statements
from reciproca.graph_schema.neo4j.link import Link, Statement

KEYS_PER_LOOKUP = 50_000

_NUMBERS = pl.Schema({"key": pl.String, "number": pl.Int64})
_START_NUMBER, _END_NUMBER = "_start_number", "_end_number"


class BulkAdder:
    """Remembers the numbers that the server gave to nodes. They hold only while the writers' lock does."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._numbers: dict[str, list[pl.DataFrame]] = defaultdict(lambda: [_NUMBERS.to_frame()])

    def prepared(self, kind: Kind, rows: pl.DataFrame) -> pl.DataFrame:
        """All the rows of a kind, as `write` takes them. The ends of relationships must have been written."""
        if isinstance(kind, Node) or rows.is_empty():
            return rows
        starts, ends = self._numbered(kind.start, rows[START]), self._numbered(kind.end, rows[END])
        # A transaction costs less the fewer nodes it touches, so those of the busier end stay together.
        busier = _END_NUMBER if kind.start is not kind.end and ends.n_unique() < starts.n_unique() else _START_NUMBER
        return rows.with_columns(starts.alias(_START_NUMBER), ends.alias(_END_NUMBER)).sort(busier, maintain_order=True)

    def write(self, kind: Kind, rows: pl.DataFrame, *entry: Statement) -> None:
        """One transaction, which includes the ledger's `entry`, if there is one."""
        if isinstance(kind, Relationship):
            numbered = rows.drop(START, END).rename({_START_NUMBER: START, _END_NUMBER: END})
            self._link.write(statements.add_between(kind, numbered), *entry)
            return
        try:
            (numbers,), *_ = self._link.write(statements.create(kind, rows), *entry)
        except StoreError as error:
            if not isinstance(error.__cause__, ConstraintError):
                raise
            self._link.write(statements.add(kind, rows), *entry)  # someone has made one of them by hand
        else:
            self._remember(kind, rows[kind.key[0]], numbers)

    def _numbered(self, kind: Node, keys: pl.Series) -> pl.Series:
        """Null for a node that has been deleted by hand."""

        def looked_up() -> pl.Series:
            known = pl.concat(self._numbers[kind.name])
            return keys.to_frame("key").join(known, on="key", how="left", maintain_order="left")["number"]

        if not (numbers := looked_up()).has_nulls():
            return numbers
        for part in keys.filter(numbers.is_null()).unique().sort().to_frame("key").iter_slices(KEYS_PER_LOOKUP):
            query, parameters = statements.find(kind, part["key"])
            ((places, found),) = self._link.read(query, **parameters)
            self._remember(kind, part["key"].gather(pl.Series(places, dtype=pl.Int64)), found)
        return looked_up()

    def _remember(self, kind: Node, keys: pl.Series, numbers: list[int]) -> None:
        self._numbers[kind.name].append(pl.DataFrame({"key": keys, "number": numbers}, _NUMBERS))
