from itertools import combinations

import numpy as np
import polars as pl
import pytest

from reciproca import InputError
from reciproca.engine.evaluation.experts import measures
from reciproca.engine.experts.training import lesson_at


def test_measures_on_a_worked_example():
    rows = [(0, 2.0, True), (0, 30.0, False), (0, 4.0, False), (1, np.inf, True), (2, 1.0, False)]
    found = measures(pl.DataFrame(rows, ["request", "rank", "accepted"], orient="row").with_columns(others=60))
    assert found["everyone", "MRR"].tolist() == [0.5, 0]
    assert found["everyone", "Hit@5"].tolist() == [1, 0]
    assert found["everyone", "recall@20"] == pytest.approx([2 / 3, 0, 1])
    assert found["everyone", "precision@50"] == pytest.approx([3 / 50, 0, 1 / 50])
    assert found["everyone", "MAP@50"] == pytest.approx([(1 / 2 + 2 / 4 + 3 / 30) / 3, 0, 1])


def test_sampled_sets_are_the_mean_over_every_possible_set():
    found = measures(pl.DataFrame({"request": [0], "rank": [4.0], "accepted": [True], "others": [9]}))
    ranks = [1 + sum(other < 3 for other in others) for others in combinations(range(9), 4)]
    assert found["sets of 5", "MRR"] == pytest.approx([np.mean(1 / np.array(ranks))])
    assert found["sets of 50", "MRR"] == pytest.approx([1 / 4])


def test_a_split_holds_nothing_from_its_window(forum_snapshot):
    lesson = lesson_at(forum_snapshot, 0.5, 0.1)
    assert lesson.past.answers["time"].max() < lesson.questions["time"].min()
    assert lesson.past.questions.height == 80
    assert "site:9" not in lesson.past.people["id"]


def test_the_router_beats_baselines_that_ignore_the_subject(forum):
    rows = forum.evaluate_experts().filter(among="everyone", metric="MRR")
    mrr = dict(rows.select("model", "value").iter_rows())
    assert mrr["router"] > 2 * max(mrr["recent"], mrr["prolific"])
    assert ((rows["low"] <= rows["value"]) & (rows["value"] <= rows["high"])).all()


def test_papers_alone_are_evaluated_on_their_last_two_years(community):
    papers = [
        (f"{subject} in {year}", f"Pat {subject}", year)
        for subject in ("Chess", "Sailing")
        for year in range(2018, 2022)
    ]
    community.import_files(pl.DataFrame(papers, ["title", "authors", "year"], orient="row"))
    rows = community.evaluate_experts(["router"]).filter(among="everyone", metric="P@1")
    assert rows.select("value", "questions").row(0) == (1, 4)


def test_too_little_history_is_said(community):
    community.import_files(pl.DataFrame({"title": ["Why?"], "asker": ["1"]}))
    with pytest.raises(InputError, match="nothing to evaluate"):
        community.evaluate_experts()
