"""From the address that a user gives to the store behind it."""

from pathlib import Path

from reciproca.graph_schema.embedded import EmbeddedStore
from reciproca.graph_schema.store import Store


def is_server(address: str) -> bool:
    return "://" in address


def open_store(address: str, *, create: bool = False, login: tuple[str, str] | None = None) -> Store:
    """`login` is a server's user name and password. By default they come from the environment."""
    if is_server(address):
        from reciproca.graph_schema.neo4j.store import Neo4jStore

        return Neo4jStore(address, create=create, login=login)
    return EmbeddedStore(Path(address).expanduser(), create=create)
