"""Move data out of the database, between stores, and in from edits that were made directly in Neo4j."""

import os
from collections import Counter
from pathlib import Path

import polars as pl

from reciproca.community.database import Database
from reciproca.community.files import new_files
from reciproca.community.spreadsheets import write_csv
from reciproca.errors import InputError
from reciproca.graph_schema.address import is_server, open_store
from reciproca.graph_schema.graph import END, RECOMMENDED, START

GRAPH_SUFFIXES = (".graphml", ".gexf")


class Moving(Database):
    def copy_to(self, target: str | os.PathLike[str], *, login: tuple[str, str] | None = None) -> Counter[str]:
        """Copy everything to a new database, in either store. Returns the number of rows in each table.

        `login` is the target server's user name and password, where they differ from the environment's.
        """
        source = self._store()
        if not os.fspath(target) or os.fspath(target) == self._address:
            raise InputError("Name a target other than the database itself.")
        with Database(target, progress=self._progress) as copy:
            copy._opened = open_store(copy._address, create=True, login=login)
            copied = copy._opened.copy_from(source)
            copy._settle()
        return copied

    def export(
        self,
        target: str | os.PathLike[str],
        *,
        recommendations: pl.DataFrame | None = None,
        overwrite: bool = False,
    ) -> dict[str, int]:
        """Write a .graphml or .gexf file, or else a folder of CSV tables. Returns the number of rows of each kind.

        `recommendations`, as `recommend_all` gives them, are included. Only the owner may read the files.
        """
        from reciproca.loaders.exported_tables import own_tables
        from reciproca.loaders.public_graph import public_graph

        path, snapshot = Path(target).expanduser(), self._view().snapshot
        if path.suffix.lower() in GRAPH_SUFFIXES:
            from reciproca.graph_schema.graph_files import write_graph

            tables = dict(public_graph(snapshot))
            if recommendations is not None:
                tables[RECOMMENDED.name] = _as_relationships(recommendations)
            with new_files(path.parent, [path.name], overwrite) as (draft,):
                write_graph(tables, draft)
        elif (path.suffix[1:].isalpha() and not path.is_dir()) or is_server(os.fspath(target)):
            raise InputError("Export to a .graphml file, a .gexf file, or a folder, which gets CSV tables.")
        else:
            tables = own_tables(snapshot) | ({} if recommendations is None else {"recommendations": recommendations})
            with new_files(path, [f"{name}.csv" for name in tables], overwrite) as drafts:
                for rows, draft in zip(tables.values(), drafts, strict=True):
                    write_csv(rows, draft)
        return {name: rows.height for name, rows in tables.items() if rows.height}

    def publish_recommendations(self, recommendations: pl.DataFrame) -> int:
        """Write lists of peers to Neo4j as RECOMMENDED relationships, in place of all earlier ones."""
        from reciproca.community.publishing import on_server

        server = on_server(self._store(), "Without a file to export to, --recommendations")
        rows = _as_relationships(recommendations)
        with server.link.locked():
            self._publish()
            server.mirror.replace_recommendations(server.head().revision, rows, self._progress)
        return rows.height

    def sync(self, *, discard: bool = False) -> pl.DataFrame:
        """Bring edits that were made directly in Neo4j into the record or, with `discard`, undo them.

        Returns kind, edit (added, changed or removed), count and outcome. A forgotten person's are `erased`.
        """
        from reciproca.community.publishing import on_server
        from reciproca.graph_schema.neo4j.edits import adopt_newcomers, find_edits, take_over
        from reciproca.loaders.graph_edits import acceptable, restate, without_forgotten

        server = on_server(self._store(), "`sync`")
        with server.link.locked():
            self._publish()
            view = self._view()
            if not discard:
                adopt_newcomers(server.link)
            found = find_edits(server.link, strict=not discard)
            taken = counted = found if discard else acceptable(found)
            if any(edit.counts() for edit in taken.values()):
                with server.mirror.drafting(None):
                    if not discard:
                        facts = server.read()[1]
                        counted = without_forgotten(taken, facts)
                        server.commit(restate(counted, view.snapshot, facts))
                    take_over(server.link, taken, view.head.revision)
                self._settle()
        report = []
        for name, edit in found.items():
            handled, done = taken[name].counts(), counted[name].counts()
            outcomes = {"undone" if discard else "brought in": done, "erased": handled - done}
            for outcome, counts in (outcomes | {"left": edit.counts() - handled}).items():
                report += [(name, what, count, outcome) for what, count in counts.items()]
        columns = {"kind": pl.String, "edit": pl.String, "count": pl.Int64, "outcome": pl.String}
        return pl.DataFrame(report, schema=columns, orient="row")


def _as_relationships(recommendations: pl.DataFrame) -> pl.DataFrame:
    from reciproca.loaders.public_graph import as_kind

    return as_kind(recommendations.rename({"researcher_id": START, "peer_id": END}), RECOMMENDED)
