"""What a query is asked with, and what it gives back, in the same form from both stores."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from reciproca.errors import InputError


@dataclass(frozen=True)
class Request:
    text: str
    parameters: Mapping[str, Any]
    max_rows: int
    seconds: float

    def too_slow(self) -> InputError:
        return InputError(f"The query was stopped after {self.seconds:g} s. Narrow it, or raise the time limit.")

    def answer(self, columns: list[str], rows: list[list[Any]]) -> "CypherResult":
        """From up to one row more than was asked for."""
        records = [dict(zip(columns, map(_as_json, row), strict=True)) for row in rows[: self.max_rows]]
        return CypherResult(columns, records, truncated=len(rows) > self.max_rows)


@dataclass(frozen=True)
class CypherResult:
    columns: list[str]
    records: list[dict[str, Any]]
    """JSON values. A node is its properties and `_label`, a relationship has `_type`, and a path is a list of both."""
    truncated: bool
    """Whether rows were cut off at the limit."""

    @property
    def rows(self) -> pl.DataFrame:
        """As a data frame, in which maps, nodes and columns of mixed types are JSON text."""
        return pl.DataFrame({name: _column([record[name] for record in self.records]) for name in self.columns})


def _as_json(value: Any) -> Any:
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _column(values: list[Any]) -> pl.Series:
    given = [value for value in values if value is not None]
    listed = all(isinstance(value, list) for value in given)
    types = {type(item) for item in ((item for value in given for item in value) if listed else given)} - {type(None)}
    if types <= {int, float} or types in ({str}, {bool}):
        return pl.Series(values, strict=False)
    texts = [v if v is None or isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in values]
    return pl.Series(texts, dtype=pl.String)
