"""Write rows for a spreadsheet to open, such that no text can run as a formula."""

from pathlib import Path
from typing import IO

import polars as pl

_FORMULA_STARTS = ["=", "+", "-", "@", "\t", "\r"]


def as_text(rows: pl.DataFrame) -> pl.DataFrame:
    """With each list joined by semicolons, as the user's own tables have them."""
    return rows.with_columns(pl.selectors.list().cast(pl.List(pl.String)).list.join("; "))


def write_csv(rows: pl.DataFrame, target: Path | IO[bytes]) -> None:
    """Text that looks like a formula gets a leading apostrophe, which `import` takes off again."""
    rows = as_text(rows)
    for name in rows.select(pl.selectors.string()).columns:
        risky = rows[name].str.head(1).is_in(_FORMULA_STARTS)
        if risky.any():
            rows = rows.with_columns(pl.when(risky).then("'" + pl.col(name)).otherwise(name).alias(name))
    rows.rename(lambda name: f"'{name}" if name[:1] in _FORMULA_STARTS else name).write_csv(target)
