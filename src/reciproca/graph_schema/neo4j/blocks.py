"""Many rows in one property. A node for each row would be a hundred times slower to write and to read."""

import io
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

import polars as pl

ROWS_PER_BLOCK = 100_000
BLOCKS_PER_DELETION = 10  # the server holds whatever a transaction deletes in its heap
MOST_BLOCK_BYTES = 4_000_000
MOST_TEXT_ROWS = 50

Block = str | bytes


def rows_per_part(rows: pl.DataFrame, most_rows: int) -> int:
    fitting = int(rows.height * MOST_BLOCK_BYTES // max(rows.estimated_size(), 1))
    return max(1, min(most_rows, fitting))


def in_parts(rows: pl.DataFrame, most_rows: int) -> Iterator[pl.DataFrame]:
    """Slices that each suit one transaction."""
    return rows.iter_slices(rows_per_part(rows, most_rows))


def pack(rows: pl.DataFrame) -> Block:
    """Parquet, or JSON lines for a few rows: thousands of live events can then be parsed in one call."""
    if rows.height <= MOST_TEXT_ROWS:
        return rows.write_ndjson()
    packed = io.BytesIO()
    rows.write_parquet(packed, compression="zstd", compression_level=1, statistics=False)
    return packed.getvalue()


def unpack(blocks: Iterable[Block], columns: Mapping[str, pl.DataType]) -> Iterator[pl.DataFrame]:
    for is_text, run in groupby(blocks, lambda block: isinstance(block, str)):
        if not is_text:
            yield from (pl.read_parquet(block) for block in run)
        elif text := "".join(map(str, run)):
            yield pl.read_ndjson(text.encode(), schema=dict(columns))
