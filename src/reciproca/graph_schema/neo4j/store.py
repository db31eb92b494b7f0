"""The record in Neo4j.

Rows are packed into `ReciprocaRecord` blocks. A block counts from revision `since` and, once replaced,
only before revision `until`. So a batch of any size is written in small transactions, and becomes
visible through one last write: the revision of the `ReciprocaStore` node.
"""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager

import platformdirs
import polars as pl

from reciproca.errors import StoreError
from reciproca.graph_schema.facts import FORMAT_VERSION, TABLES, Table
from reciproca.graph_schema.neo4j.blocks import BLOCKS_PER_DELETION, ROWS_PER_BLOCK, in_parts, pack, unpack
from reciproca.graph_schema.neo4j.link import Link, Statement
from reciproca.graph_schema.neo4j.mirror import Mirror
from reciproca.graph_schema.neo4j.statements import delete_some
from reciproca.graph_schema.store import Change, Head, Store, is_among, no_database, require_known_format

_INDEXES = {
    "reciproca_lock": ("CONSTRAINT", "FOR (n:ReciprocaLock) REQUIRE n.name IS UNIQUE"),
    "reciproca_record": ("INDEX", "FOR (n:ReciprocaRecord) ON (n.table, n.newest)"),
    "reciproca_record_since": ("INDEX", "FOR (n:ReciprocaRecord) ON (n.since)"),
    "reciproca_record_until": ("INDEX", "FOR (n:ReciprocaRecord) ON (n.until)"),
}
_BLOCKS = """
    MATCH (block:ReciprocaRecord {table: $table})
    WHERE block.newest > $after AND block.oldest <= $through
"""
_UNFINISHED = "MATCH (it:ReciprocaRecord) WHERE it.since > $revision"
_REPLACED = "MATCH (it:ReciprocaRecord) WHERE it.until <= $revision"
_RESTORE = "MATCH (block:ReciprocaRecord) WHERE block.until > $revision REMOVE block.until"


class Neo4jStore(Store):
    def __init__(self, address: str, *, create: bool = False, login: tuple[str, str] | None = None) -> None:
        self.link = Link(address, login)
        self.mirror = Mirror(self.link)
        try:
            if create and self._found_head() is None:
                self._create()
            self.cache_folder = platformdirs.user_cache_path("reciproca") / self.head().store_id
        except BaseException:
            self.close()
            raise

    def head(self) -> Head:
        head = self._found_head()
        if head is None:
            raise no_database(self.link.address)
        return head

    def scan(self, table: Table, after: int, through: int) -> Iterator[pl.DataFrame]:
        query = f"""
            MATCH (store:ReciprocaStore) WITH store.revision AS now {_BLOCKS}
            AND block.since <= now AND (block.until IS NULL OR block.until > now)
            WITH block ORDER BY block.oldest, block.ordinal RETURN block.rows
        """
        found = self.link.read(query, table=table.name, after=after, through=through)
        try:
            for rows in unpack((block for (block,) in found if block), table.stored_columns):
                yield rows.filter(pl.col("revision").is_between(after, through, closed="right"))
        except StoreError:
            if self.head().settled <= through:  # else a block was erased under us, and the caller starts again
                raise

    def tables_since(self, after: int) -> Iterable[Table]:
        query = "MATCH (block:ReciprocaRecord) WHERE block.since > $after RETURN DISTINCT block.table"
        written = {name for (name,) in self.link.read(query, after=after)}
        return [table for name, table in TABLES.items() if name in written]

    def commit(self, changes: Iterable[Change], *, live: bool = False, copy_of: Head | None = None) -> None:
        with self.link.locked():
            head = self.head()
            self._tidy(head.revision)
            revision = copy_of.revision if copy_of else head.revision + 1
            written = erased = 0
            for change in changes:
                for rows in in_parts(change.addressed(revision, written), ROWS_PER_BLOCK):
                    self.link.write(_new_block(change.table, rows, revision))
                    written += rows.height
                if change.removed is not None and not change.removed.is_empty():
                    self._erase(change.table, change.removed, revision)
                    erased += change.removed.height
            if written or erased:
                settled = copy_of.settled if copy_of else head.settled if live else revision
                marker = {"revision": revision, "settled": settled}
                self.link.write(("MATCH (store:ReciprocaStore) SET store += $marker", {"marker": marker}))
            if erased:
                self._tidy(revision)

    def own_turn(self) -> AbstractContextManager[None]:
        return self.link.locked()

    def close(self) -> None:
        self.link.close()

    def _found_head(self) -> Head | None:
        for (store,) in list(self.link.read("MATCH (store:ReciprocaStore) RETURN properties(store)")):
            require_known_format(store["format"], self.link.address)
            return Head(uuid.UUID(store["id"]).hex, store["revision"], store["settled"])
        return None

    def _create(self) -> None:
        self.link.ensure_indexes(_INDEXES)
        self.link.write(("MERGE (:ReciprocaLock {name: 'writers'})", {}))
        new = {"id": uuid.uuid4().hex, "format": FORMAT_VERSION, "revision": 0, "settled": 0}
        with self.link.locked():
            self.link.write(("MERGE (store:ReciprocaStore) ON CREATE SET store = $new", {"new": new}))

    def _tidy(self, revision: int) -> None:
        """Drop the blocks that have been replaced, and undo what a writer left unfinished."""
        deletions = (delete_some(match, BLOCKS_PER_DELETION, revision=revision) for match in (_UNFINISHED, _REPLACED))
        self.link.write_until_done((_RESTORE, {"revision": revision}), *deletions)

    def _erase(self, table: Table, addresses: pl.DataFrame, revision: int) -> None:
        """Replace each block that holds one of the rows by a block without them."""
        query = f"""{_BLOCKS} AND block.until IS NULL
            AND any(r IN $revisions WHERE block.oldest <= r <= block.newest) RETURN elementId(block), block.rows"""
        revisions = addresses["revision"].unique().sort().to_list()
        found = self.link.read(
            query, table=table.name, after=revisions[0] - 1, through=revisions[-1], revisions=revisions
        )
        retire = "MATCH (block) WHERE elementId(block) = $element SET block.until = $revision"
        erased = _places(addresses).sort()
        for element, block in found:
            (rows,) = unpack([block], table.stored_columns)
            kept = rows.remove(is_among(_places(rows), erased))
            if kept.height < rows.height:
                rest = [] if kept.is_empty() else [_new_block(table, kept, revision)]
                self.link.write((retire, {"element": element, "revision": revision}), *rest)


def _places(rows: pl.DataFrame) -> pl.Series:
    return rows.select(pl.col("revision").cast(pl.Int128) * 2**40 + pl.col("ordinal")).to_series()


def _new_block(table: Table, rows: pl.DataFrame, since: int) -> Statement:
    place = {"oldest": rows["revision"][0], "newest": rows["revision"][-1], "ordinal": rows["ordinal"][0]}
    block = {"table": table.name, "since": since, "rows": pack(rows), **place}
    return "CREATE (block:ReciprocaRecord) SET block = $block", {"block": block}
