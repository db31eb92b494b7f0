"""Helpers that any test may import."""

import csv
import io
import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SHARED_DATA = ROOT.parent / "shared" / "data"


def require(available, what):
    """Skip where something optional is missing. CI has everything, so there it is a failure."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def shared(relative_path):
    path = SHARED_DATA / relative_path
    require(path.exists(), f"../shared/data/{relative_path}")
    return path


@dataclass
class Run:
    """What one call of the command line did."""

    code: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out)))

    @property
    def json(self):
        return json.loads(self.out)
