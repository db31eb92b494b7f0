"""From the address that a user gives to the store behind it."""

from pathlib import Path

from reciproca.graph_schema.embedded import EmbeddedStore
from reciproca.graph_schema.store import Store


def open_store(address: str, *, create: bool = False) -> Store:
    return EmbeddedStore(Path(address).expanduser(), create=create)
