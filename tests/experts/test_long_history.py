"""A site with more answers than the router reads."""

import numpy as np
import polars as pl
import pytest

from reciproca.engine.experts import router
from reciproca.engine.experts.contract import QUESTION_SCHEMA

READ = 120


@pytest.fixture
def model(forum_snapshot, monkeypatch):
    monkeypatch.setattr(router, "MOST_ANSWERS_READ", READ)
    return router.Router.fit(forum_snapshot)


def asking(title):
    return pl.DataFrame([(title, None, [], None, None)], QUESTION_SCHEMA, orient="row")


def test_the_latest_answers_find_the_expert(model, forum_snapshot):
    best = model.candidates[model.score(asking("rook endgame gambit"))[0].argmax()]
    evidence = model.evidence(asking("rook endgame gambit"), np.array([[best]], np.int32))
    assert forum_snapshot.people["id"][int(best)] == "site:5"
    assert (evidence.answers >= forum_snapshot.answers.height - READ).all()


def test_someone_with_old_answers_only_keeps_a_score_and_their_record(model, forum_snapshot):
    left = forum_snapshot.people["id"].index_of("site:7")
    given = forum_snapshot.answers.with_row_index().filter(person=left)
    assert given["index"].max() < forum_snapshot.answers.height - READ
    assert model.score(asking("compost seedling"))[0][model.candidates == left] > 0
    evidence = model.evidence(asking("compost seedling"), np.array([[left]], np.int32))
    assert f"{given.height} answers" in evidence.reasons[0]


def test_live_events_are_studied_in_lots(model, forum_snapshot, monkeypatch):
    monkeypatch.setattr(router, "SHARE_WORTH_STUDYING", 0.01)
    one, ten = (forum_snapshot.extended({"answers": forum_snapshot.answers.tail(count)}) for count in (1, 10))
    assert model.caught_up(one) is model
    assert model.caught_up(one).caught_up(ten).snapshot is ten
