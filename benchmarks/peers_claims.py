"""Print the figures behind each claim of the CRBPR paper, for each file.

uv run python benchmarks/peers_claims.py FILE...
"""

import sys
import tempfile
from pathlib import Path

import polars as pl

from reciproca import Community

MODELS = ["learned", "crbpr", "cfrpr", "ropr", "cfbpr", "msbpr", "adamic-adar", "popularity"]
SHOWN = ["ic_precision", "rc_precision", "success_rate"]


def main(files: list[str]) -> None:
    pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, tbl_formatting="MARKDOWN", float_precision=4)
    for file in files:
        with tempfile.TemporaryDirectory() as folder, Community(folder) as community:
            community.import_files(file)
            rows = community.evaluate_peers(MODELS, [10])
            if community.stats()["contacts"]:  # among co-authors nothing is one-way, so the two rules agree
                published = community.evaluate_peers(["cfrpr"], [10], {"as_published": True}, variants=False)
                rows = pl.concat([rows, published.with_columns(variant=pl.lit("as published"))])
        labels = ["group", "model", "variant"]
        rows = rows.filter(pl.col("metric").is_in(SHOWN), (pl.col("group") == "all") | (pl.col("variant") == ""))
        margins = rows.filter(metric="rc_precision").select(
            *labels, "people", margin=(pl.col("high") - pl.col("low")) / 2
        )
        table = rows.pivot("metric", index=labels, values="value").join(margins, on=labels, maintain_order="left")
        print(Path(file).name, table, sep="\n", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
