"""One module per file format. Each defines `FORMAT`, and is found without being listed anywhere."""

import importlib
import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.files import InputFile
from reciproca.loaders.report import FileReport


@dataclass(frozen=True)
class Format:
    name: str
    recognises: Callable[[InputFile], bool]
    """Judges by content, and cheaply: every format is asked about every file."""
    read: Callable[[InputFile, FileReport], Iterator[Facts]]
    """Yields chunks of facts, counts the records in the report, and flags the unusable ones there."""
    priority: int = 0
    """Higher is asked first. Formats with no signature of their own go below 0."""


@cache
def all_formats() -> list[Format]:
    modules = (importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__))
    return sorted((module.FORMAT for module in modules), key=lambda known: -known.priority)
