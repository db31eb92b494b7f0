"""Show the database's public graph in Neo4j, for its other clients."""

from collections.abc import Callable
from functools import partial

from reciproca.community.database import View
from reciproca.errors import InputError
from reciproca.graph_schema.neo4j.store import Neo4jStore
from reciproca.graph_schema.store import Store
from reciproca.loaders.public_graph import heirs, of_latest_senders, project, public_graph, touched_kinds
from reciproca.progress import Progress


def on_server(store: Store, purpose: str = "This") -> Neo4jStore:
    if not isinstance(store, Neo4jStore):
        raise InputError(f"{purpose} needs a database in Neo4j. Name one with --db neo4j://HOST.")
    return store


def publish(store: Store, latest: Callable[[], View], earlier: View | None, progress: Progress) -> View | None:
    """Returns the view that is shown now. Given back as `earlier`, it spares the next call some work."""
    server = on_server(store)
    if server.mirror.shown().revision == server.head().revision:
        return earlier
    with server.link.locked():
        view, shown = latest(), server.mirror.shown().revision
        head, snapshot = view.head, view.snapshot
        if shown is None or shown < head.settled:
            server.mirror.publish(head.revision, public_graph(snapshot), partial(heirs, snapshot), progress)
        elif shown < head.revision:
            since, before = head.settled, view.settled
            if earlier is not None and earlier.head.settled_with(head):
                since, before = earlier.head.revision, earlier.snapshot
            touched = touched_kinds(before, snapshot)
            before, snapshot = of_latest_senders(before, snapshot)
            server.mirror.catch_up(head.revision, since, touched, lambda n: (project(before, n), project(snapshot, n)))
        return view
