"""For community/experts.py, until it calls `Store.own_turn` itself."""

from contextlib import AbstractContextManager

from reciproca.graph_schema.store import Store


def own_turn(address: str, store: Store) -> AbstractContextManager[None]:
    return store.own_turn()
