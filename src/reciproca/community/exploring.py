"""Read-only Cypher, and the cookbook of named queries."""

import json
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from reciproca.community.cache import Cache, discard
from reciproca.community.database import Database
from reciproca.community.lookup import find_person
from reciproca.errors import InputError, StoreError
from reciproca.graph_schema.address import is_server
from reciproca.graph_schema.cypher import on_ladybug
from reciproca.graph_schema.cypher.answer import CypherResult, Request
from reciproca.graph_schema.cypher.cookbook import COOKBOOK, PERSON_PARAMETERS
from reciproca.graph_schema.cypher.guard import checked

MOST_ROWS = 10_000
MOST_SECONDS = 30.0
LONGEST_TIME_LIMIT = 86_400
ATTEMPTS = 5

_BUILDING = threading.Lock()  # so that many threads build one copy


class Exploring(Database):
    def cypher(
        self,
        query: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        max_rows: int = MOST_ROWS,
        timeout: float = MOST_SECONDS,
    ) -> CypherResult:
        """Run one reading statement, or the cookbook's query of that name.

        It sees everyone's contacts and declines, so it is for the operator only. `timeout` is in seconds,
        and starts once the graph is ready.
        """
        if not (0 < max_rows < 2**62 and 0 < timeout <= LONGEST_TIME_LIMIT):
            raise InputError("The row limit must be at least 1, and the time limit above 0 and at most a day.")
        values = dict(parameters or {})
        if recipe := COOKBOOK.get(query.strip()):
            query = recipe.text(embedded=not is_server(self._address))
            values = {name: self._recipe_value(name, value) for name, value in values.items()}
        statement = checked(query)
        request = Request(statement.text, _bound(statement.parameters, values), max_rows, timeout)
        attempt = self._ask_server if is_server(self._address) else self._ask_copy
        for _ in range(ATTEMPTS):
            if (result := attempt(request)) is not None:
                return result
        raise StoreError("The graph kept changing while the query ran. Try again when imports have finished.")

    def cookbook(self) -> pl.DataFrame:
        """name, parameters, description, query (in this store's dialect): the queries that run by name."""
        texts = [recipe.text(embedded=not is_server(self._address)) for recipe in COOKBOOK.values()]
        return pl.DataFrame(
            {
                "name": list(COOKBOOK),
                "parameters": [sorted(checked(text).parameters, reverse=True) for text in texts],
                "description": [recipe.description for recipe in COOKBOOK.values()],
                "query": texts,
            }
        )

    def _recipe_value(self, name: str, value: Any) -> str:
        if name not in PERSON_PARAMETERS:
            return str(value)
        snapshot = self._view().snapshot
        return snapshot.people["id"][find_person(snapshot, value)]

    def _ask_server(self, request: Request) -> CypherResult | None:
        """None if the graph was being written meanwhile."""
        from reciproca.community.publishing import on_server
        from reciproca.graph_schema.cypher import on_neo4j

        server = on_server(self._store())
        self._publish()
        before = server.mirror.shown()
        if before.revision is None:
            return None
        try:
            result = on_neo4j.run(server.link, request)
        except InputError:
            if server.mirror.shown().drafts == before.drafts:
                raise
            return None
        return result if server.mirror.shown().drafts == before.drafts else None

    def _ask_copy(self, request: Request) -> CypherResult | None:
        """None if the copy was damaged, or was removed as out of date."""
        path = self._cypher_copy()
        if path is not None:
            with suppress(on_ladybug.DamagedCopyError):
                return on_ladybug.run(path, request)
        return None

    def _cypher_copy(self) -> Path | None:
        store = self._store()
        with _BUILDING:
            head = store.head()
            cache = Cache(store.cache_folder, head)
            for path in filter(on_ladybug.is_intact, cache.folder.glob(f"cypher-{head.revision}-*")):
                return path
            from reciproca.loaders.public_graph import public_graph

            view = self._view()
            if not view.head.settled_with(head):
                return None
            older = list(cache.folder.glob("cypher-*"))
            try:
                with cache.drafting() as scratch:
                    for stem in self._progress([f"cypher-{view.head.revision}"], "Preparing the graph"):
                        draft = on_ladybug.build(public_graph(view.snapshot), scratch, stem)
                    for stale in older:
                        discard(stale)
                    path = draft.replace(cache.folder / draft.name)
            except (OSError, StoreError, pl.exceptions.ComputeError) as error:
                if store.head().settled_with(head):
                    cause = f"The graph cannot be prepared for Cypher in {cache.folder}: {str(error).rstrip('.')}."
                    raise StoreError(f"{cause} Check that its disk has room.") from error
            if store.head().settled_with(head):
                return path
            discard(cache.folder)  # it may hold someone who has just been forgotten
            return None


def _bound(wanted: frozenset[str], values: Mapping[str, Any]) -> dict[str, Any]:
    if missing := sorted(wanted - set(values)):
        raise InputError(f"The query needs a value for ${missing[0]}. Give it with --param {missing[0]}=VALUE.")
    if unused := sorted(set(values) - wanted):
        raise InputError(f"The query has no parameter ${unused[0]}.")
    try:
        return json.loads(json.dumps(values, allow_nan=False), parse_int=_int64)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(
            f"Parameters must be text, numbers, true, false, null, or lists or maps of them: {error}"
        ) from None


def _int64(digits: str) -> int:
    if abs(number := int(digits)) >= 2**63:
        raise ValueError(f"{digits} is too large")
    return number
