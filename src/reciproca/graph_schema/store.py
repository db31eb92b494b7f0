"""What every store does. A backend supplies five primitives; the rest is written once, here."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import polars as pl

from reciproca.errors import NotFoundError, StoreError
from reciproca.graph_schema.facts import ADDRESS, FORMAT_VERSION, TABLES, Facts, Table, no_facts


@dataclass(frozen=True)
class Head:
    """The newest committed batch.

    `settled` is the newest batch that was not a live event. Later batches only add rows, so whatever
    was derived at `settled` can be brought up to date from `read(after=...)`.
    """

    store_id: str
    revision: int
    settled: int

    def settled_with(self, other: "Head") -> bool:
        """Whether the two differ in live events at most."""
        return (self.store_id, self.settled) == (other.store_id, other.settled)


@dataclass(frozen=True)
class Change:
    """Rows to add, as `Table.encode` gives them, and the addresses of rows to erase."""

    table: Table
    added: pl.DataFrame | None = None
    removed: pl.DataFrame | None = None

    def addressed(self, revision: int, first_ordinal: int) -> pl.DataFrame:
        """The added rows as they are stored. Rows copied from another store keep their addresses."""
        rows = self.added if self.added is not None else pl.DataFrame(schema=self.table.stored_columns)
        if "revision" not in rows.columns:
            rows = rows.with_columns(revision=revision, ordinal=pl.int_range(pl.len()) + first_ordinal)
        return rows.select(pl.col(name).cast(kind) for name, kind in self.table.stored_columns.items())


@dataclass
class Tally:
    """Rows written (new or updated), and rows erased without a successor, by table."""

    written: Counter[str] = field(default_factory=Counter)
    removed: Counter[str] = field(default_factory=Counter)


class Store(ABC):
    """A log of batches of facts. A batch becomes visible all at once, or not at all."""

    cache_folder: Path

    @abstractmethod
    def head(self) -> Head: ...

    @abstractmethod
    def scan(self, table: Table, after: int, through: int) -> Iterator[pl.DataFrame]:
        """Chunks of the stored rows whose revision is in (after, through], oldest first."""

    @abstractmethod
    def commit(self, changes: Iterable[Change], *, live: bool = False, copy_of: Head | None = None) -> None:
        """Write one batch. `changes` is consumed while other writers wait; no changes, no batch.

        With `copy_of`, the batch is the whole of another store, whose revisions this one takes over.
        """

    @abstractmethod
    def own_turn(self) -> AbstractContextManager[None]:
        """For work that reads and then writes what follows: keeps out all others that ask for a turn.

        A turn dies with its process.
        """

    @abstractmethod
    def close(self) -> None: ...

    def read(self, after: int = 0) -> tuple[Head, Facts]:
        """Every fact, or those written since revision `after`, with their provenance."""
        while True:
            head = self.head()
            facts = no_facts() | {
                table.name: self.rows(table, after, head.revision) for table in self.tables_since(after)
            }
            if self.head().settled == head.settled:  # else rows may have been erased under us
                return head, facts

    def tables_since(self, after: int) -> Iterable[Table]:
        """The tables that may have rows newer than a revision. A server can spare many round trips here."""
        return TABLES.values()

    def rows(self, table: Table, after: int, through: int) -> pl.DataFrame:
        empty = pl.DataFrame(schema=table.stored_columns)
        return table.decode(pl.concat([empty, *self.scan(table, after, through)], rechunk=True))

    def append(self, chunks: Iterable[Facts], *, replace: Collection[str] = ()) -> Tally:
        """Store, as one batch, whatever is news in `chunks`, whose rows each name their `source`.

        Sources in `replace` also lose the rows that they no longer state.
        """
        tally = Tally()
        self.commit(self._news(chunks, replace, tally))
        return tally

    def drop_source(self, source: str) -> Tally:
        tally = self.append([], replace=[source])
        if not tally.removed:
            raise NotFoundError(f"No source is labelled {source!r}. `reciproca sources` lists them.")
        return tally

    def copy_from(self, other: "Store") -> Counter[str]:
        """Become a copy of `other`, all at once. Returns the number of rows in each table."""
        head, copied = other.head(), Counter[str]()

        def everything() -> Iterator[Change]:
            if self.head().revision:
                if not self._holds_the_same_as(other):  # else a copy was cut short after this step
                    raise StoreError("The target already holds a database. Copy to a new folder or an empty server.")
                return
            for table in TABLES.values():
                for rows in other.scan(table, 0, head.revision):
                    copied[table.name] += rows.height
                    yield Change(table, added=rows)
            if other.head().settled != head.settled:
                raise StoreError("An import changed the database during the copy, so nothing was copied. Try again.")

        self.commit(everything(), copy_of=head)
        return copied

    def _holds_the_same_as(self, other: "Store") -> bool:
        revision = self.head().revision
        return revision == other.head().revision and all(
            self.rows(table, 0, revision).equals(other.rows(table, 0, revision)) for table in TABLES.values()
        )

    def _news(self, chunks: Iterable[Facts], replace: Collection[str], tally: Tally) -> Iterator[Change]:
        revision = self.head().revision
        stored: dict[str, pl.DataFrame] = {}
        stated: dict[str, list[pl.DataFrame]] = defaultdict(list)

        def known(table: Table) -> pl.DataFrame:
            if table.name not in stored:
                parts = chain([pl.DataFrame(schema=table.stored_columns)], self.scan(table, 0, revision))
                replaced = pl.col("source").is_in(list(replace)).alias("replaced")
                stored[table.name] = pl.concat(p.select(*_digests(table), replaced, *ADDRESS) for p in parts).sort(
                    "row"
                )
            return stored[table.name]

        for chunk in chunks:
            for name, frame in chunk.items():
                table = TABLES[name]
                added = table.encode(frame)
                if not (old := known(table)).is_empty():
                    stated[name].append(digests := added.select(_digests(table)))
                    is_new = ~is_among(digests["row"], old["row"])
                    # Rows with one key keep their order, since the last of them has the last word.
                    added = added.filter(digests["key"].is_in(digests["key"].filter(is_new).implode()))
                if not added.is_empty():
                    tally.written[name] += added.height
                    yield Change(table, added=added)

        for name in TABLES if replace else stated:
            old = known(TABLES[name])
            new = pl.concat([old.select("key", "row").clear(), *stated[name]])
            updated = pl.col("key").is_in(new["key"].implode())
            gone = old.join(new, on="row", how="anti").filter(updated | pl.col("replaced"))
            if withdrawn := gone.filter(~updated).height:
                tally.removed[name] = withdrawn
            if not gone.is_empty():
                yield Change(TABLES[name], removed=gone.select(ADDRESS))


def is_among(values: pl.Series, ordered: pl.Series) -> pl.Series:
    """`is_in` would hash all that is stored again for each chunk."""
    return ordered.gather(ordered.search_sorted(values).clip(upper_bound=ordered.len() - 1)) == values


def _digests(table: Table) -> list[pl.Expr]:
    """Stand-ins for a row and for its key within its source, wide enough never to collide."""

    def digest(columns: Iterable[str]) -> pl.Expr:
        high, low = (pl.struct(*columns, "source").hash(seed).cast(pl.UInt128) for seed in (1, 2))
        return high * pl.lit(2**64, pl.UInt128) + low

    return [digest(table.key).alias("key"), digest(table.columns).alias("row")]


def no_database(where: object) -> StoreError:
    return StoreError(
        f"There is no database at {where}. Create one with `reciproca import FILE`, or name another with --db."
    )


def require_known_format(version: int, where: str) -> None:
    if version > FORMAT_VERSION:
        raise StoreError(
            f"The database at {where} has format {version}, and this Reciproca reads up to format "
            f"{FORMAT_VERSION}. Upgrade Reciproca to open it."
        )
