"""Which institutions a typed affiliation names. Nothing is stored."""

import polars as pl

from reciproca.engine.arrays import Sparse, incidence
from reciproca.engine.snapshot import Snapshot
from reciproca.loaders.identity.institutions import identify_institutions


def workplaces(snapshot: Snapshot, *texts: pl.Series) -> list[Sparse]:
    """The stored people, and then each series of affiliations, × the stored institutions and those that are new."""
    stored = snapshot.institutions.with_row_index("column")
    written = pl.concat(series.cast(pl.String).alias("affiliation") for series in texts).drop_nulls()
    found, named = identify_institutions(pl.concat([written, stored["name"] if len(written) else written]))
    found = found.with_row_index("institution").cast({"institution": named["institution"].dtype})
    columns = pl.concat(
        [
            found.select("institution", column=pl.col("institution").cast(pl.UInt32) + stored.height),
            found.join(stored, on="id").select("institution", "column"),
            named.join(stored, left_on="affiliation", right_on="name").select("institution", "column"),
        ]
    )
    places, width = named.join(columns, on="institution"), stored.height + found.height
    known = snapshot.works_at.tocoo()
    matrices = [incidence(known.row, known.col, (snapshot.size, width))]
    for series in texts:
        cells = series.cast(pl.String).to_frame("affiliation").with_row_index("row").join(places, on="affiliation")
        matrices.append(incidence(cells["row"], cells["column"], (len(series), width)))
    return matrices
