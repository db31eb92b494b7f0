# /// script
# requires-python = ">=3.11"
# dependencies = ["pandas", "reciproca", "scikit-surprise"]
#
# [tool.uv.sources]
# reciproca = { path = "..", editable = true }
# ///
"""Time `svdpp`'s training beside Surprise's SVD++, on one site's answers and with the same settings.

uv run benchmarks/svdpp_speed.py DB

Both learn from nine tenths of the answers, and the rest show that they learn as well. Both use one core.
"""

import argparse
import time

import numpy as np
import pandas as pd
import surprise

from reciproca import Community
from reciproca.engine.evaluation.expertise import deal
from reciproca.engine.experts.published.history import History
from reciproca.engine.experts.published.svdpp import SvdppSettings, expertise, predictor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("db", help="a database that holds a Q&A site")
    with Community(parser.parse_args().db) as community:
        snapshot = community._view().settled
    rated, settings = expertise(History.of(snapshot)).select("person", "question", "expertise"), SvdppSettings()
    held_out = deal(rated, 10) == 0
    known, (people, questions, actual) = rated.filter(~held_out), (c.to_numpy() for c in rated.filter(held_out))

    def report(name: str, started: float, predict) -> None:
        seconds = time.process_time() - started
        print(f"{name:10} {seconds:8.2f} s   RMSE {np.sqrt(np.mean(np.square(predict() - actual))):.4f}", flush=True)

    print(f"{known.height} answers, {settings}")
    predictor(known.head(10), snapshot, settings)  # compiles the kernel, which happens once per install
    started = time.process_time()
    ours = predictor(known, snapshot, settings)
    report("reciproca", started, lambda: ours.predict(people, questions))

    table = pd.DataFrame(known.to_dict(as_series=False))
    ratings = surprise.Dataset.load_from_df(table, surprise.Reader(rating_scale=(0, 1))).build_full_trainset()
    rival = surprise.SVDpp(
        settings.factors, settings.epochs, lr_all=settings.rate, reg_all=settings.penalty, cache_ratings=True
    )
    started = time.process_time()
    rival.fit(ratings)
    report("Surprise", started, lambda: [rival.predict(*pair).est for pair in zip(people, questions, strict=True)])


if __name__ == "__main__":
    main()
