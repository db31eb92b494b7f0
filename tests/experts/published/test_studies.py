from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest
from scipy.stats import spearmanr

from reciproca.engine.evaluation.expertise import deal, spearman
from reciproca.engine.evaluation.studies.results import Results, errors, ranks
from reciproca.engine.evaluation.studies.splits import monthly_splits
from reciproca.engine.experts.published.svdpp import expertise


@pytest.fixture
def figures(cli, site_db):
    """figures("study", "fm") gives (experiment, metric, method) → value."""

    def run(*arguments):
        done = cli("evaluate", *arguments, "--db", site_db, "--format", "json")
        assert done.code == 0, done.err
        assert all(row["low"] - 1e-6 <= row["value"] <= row["high"] + 1e-6 for row in done.json)
        return {(row["experiment"], row["metric"], row["method"]): row["value"] for row in done.json}

    return run


def test_evaluate_expertise(figures):
    found = figures("expertise", "--folds", 4)
    assert found["prediction", "RMSE", "svdpp"] == pytest.approx(found["prediction", "MSE", "svdpp"] ** 0.5)
    assert found["prediction", "MAE", "svdpp"] < 0.8 * found["prediction", "MAE", "site's mean"]
    assert found["ranking, 2+ answers", "Spearman", "svdpp"] > 0.5


@pytest.mark.parametrize("limit", ["community.expertise.MOST_ANSWERS", "engine.evaluation.studies.splits.MOST_CELLS"])
def test_a_site_too_large_to_study_is_refused(cli, site_db, monkeypatch, limit):
    monkeypatch.setattr(f"reciproca.{limit}", 10)
    done = cli("evaluate", "study", "fm", "--db", site_db)
    assert done.code == 2
    assert "smaller site" in done.err


def test_the_study_of_svdpp_adds_its_sweeps(figures):
    found = figures("study", "svdpp", "--splits", 2, "--set", "factors=7")
    assert found["factors", "MSE", "factors=7"] == found["penalty", "MSE", "penalty=0.28"]
    assert found["penalty", "MSE", "penalty=0"] != found["penalty", "MSE", "penalty=0.28"]


def test_the_study_of_fm(figures):
    found = figures("study", "fm", "--splits", 2, "--set", "periods=4", "--set", "topics=6")
    assert found["features", "MSE", "basic+a"] < 0.6 * found["features", "MSE", "mean label"]
    assert found["5 candidates", "MRR", "LDA"] > found["50 candidates", "MRR", "LDA"]
    assert found["5 candidates", "S@3", "fm"] > 0.9


def test_the_study_of_arib(neural, figures):
    found = figures("study", "arib", "--splits", 1, "--set", "periods=3")
    assert found["ranking", "recall@50", "arib"] > found["ranking", "recall@20", "arib"] > 0.4
    assert found["ranking", "MAP@20", "arib"] != found["ranking", "MAP@20", "without implicit behaviour"]


def test_the_study_of_edqau(neural, figures):
    found = figures(
        "study", "edqau", "--splits", 1, "--set", "recent_answers=5", "--set", "answers=10", "--set", "width=32"
    )
    assert len({method for _, _, method in found}) == 6
    assert min(found["ranking", "Hit@5", method] for method in ("edqau", "like DUM", "like Expert2Vec")) > 0.8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["study", "router"], "The studies: svdpp, fm, arib, edqau"),
        (["study", "fm", "--splits", 0], "from 1 to 9"),
        (["study", "fm", "--set", "fewest_answers=9"], "No question has 9 answers"),
        (["expertise", "--folds", 1], "from 2 to 100"),
        (["expertise", "--set", "factors=0"], "factors=0 is not valid"),
    ],
)
def test_mistakes_are_named(cli, site_db, arguments, message):
    done = cli("evaluate", *arguments, "--db", site_db)
    assert done.code == 2
    assert message in done.err


def test_folds_are_even_and_spread_each_question(history):
    rated = expertise(history)
    singly, in_twos = (rated.with_columns(fold=deal(rated, 10, together)) for together in (1, 2))
    assert np.ptp(np.bincount(singly["fold"])) <= 1
    assert not singly.select("question", "fold").is_duplicated().any()
    assert in_twos.filter(pl.len().over("question") > 1).select("question", "fold").is_duplicated().all()


def test_spearman_agrees_with_scipy():
    votes, predicted = [3, 1, 1, 7, 2, 2, 1, 5], [0.2, 0.4, 0.1, 0.9, 0.3, 0.6, 0.5, 0.5]
    answers = pl.DataFrame({"question": [0, 0, 0, 0, 1, 1, 2, 2], "fold": 0, "votes": votes, "predicted": predicted})
    assert spearman(answers).rows() == [(0, 4, pytest.approx(spearmanr(votes[:4], predicted[:4])[0])), (2, 2, 0)]


def test_ties_favour_nobody():
    assert ranks(np.array([[0.1, 0.9, 0.5]])).tolist() == [[3, 1, 2]]
    assert ranks(np.zeros((2000, 5)))[:, 0].mean() == pytest.approx(3, abs=0.1)


def test_differences_are_paired():
    results, actual = Results(), np.arange(50.0)
    for method, offset in (("first", 0), ("second", 1)):
        results.add("errors", method, errors(-offset, actual), np.arange(50))
    row = results.table().filter(metric="MAE", method="second").row(0, named=True)
    assert row["high"] - row["low"] > 5
    assert row["difference_low"] == row["difference_high"] == 1


def test_splits_start_months_and_hold_only_the_past(history):
    splits = list(monthly_splits(history, 4))
    assert np.concatenate([split.asked for split in splits]).tolist() == list(range(splits[0].asked[0], 240))
    for split in splits:
        last, first = (datetime.fromtimestamp(time, UTC) for time in (split.past.now, split.questions["time"][0]))
        assert (last.year, last.month) < (first.year, first.month)
