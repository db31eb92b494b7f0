"""What holds for every registered model."""

from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import polars as pl
import pytest
from support import require

from reciproca import InputError
from reciproca.community.cache import Cache
from reciproca.engine.crew import Crew
from reciproca.engine.experts import MODELS, expert_model
from reciproca.engine.experts.contract import QUESTION_SCHEMA
from reciproca.engine.experts.ranking import asking_rules, ranked_by
from reciproca.graph_schema.store import Head

NEURAL = {"arib": {}, "edqau": {"epochs": 1, "walk_dimensions": 8}}

QUESTIONS = pl.DataFrame(
    [
        ("rook endgame", "<p>bishop gambit</p>", ["chess"], 0, 1.6e9),
        ("anchor and tide", None, ["unheard-of"], None, None),
        ("zzzz qqqq", "", [], 3, 0.0),
        (None, None, [], None, 4e9),
    ],
    QUESTION_SCHEMA,
    orient="row",
)


@pytest.fixture(scope="module", params=MODELS)
def model(request, forum_snapshot):
    if request.param in NEURAL:
        require(find_spec("torch") and find_spec("sentence_transformers"), "the neural extra")
    kind = expert_model(request.param)
    assert kind.name == request.param
    return kind.fit(forum_snapshot, kind.parse_settings(NEURAL.get(request.param)))


def test_scores_cover_the_candidates(model):
    scores = model.score(QUESTIONS)
    assert scores.shape == (QUESTIONS.height, len(model.candidates))
    assert (np.diff(model.candidates) > 0).all()
    assert (scores < np.inf).all()
    assert np.isfinite(scores[0]).any()


def test_a_question_scores_the_same_alone_and_in_a_batch(model):
    alone = np.concatenate([model.score(QUESTIONS[row]) for row in range(QUESTIONS.height)])
    np.testing.assert_allclose(alone, model.score(QUESTIONS), rtol=1e-4, atol=1e-5)


def test_the_cached_state_gives_the_same_model(model, tmp_path):
    cache = Cache(tmp_path, Head("store", 1, 1))
    cache.save("model", model.state)
    again = type(model)(model.snapshot, model.settings, cache.load("model"))
    np.testing.assert_allclose(again.score(QUESTIONS), model.score(QUESTIONS), rtol=1e-5)


def test_lists_are_the_best_eligible_people_in_order(model):
    snapshot, scores = model.snapshot, model.score(QUESTIONS[0])[0]
    order = [model.candidates[i] for i in np.argsort(-scores, kind="stable") if np.isfinite(scores[i])]
    asker, unwilling = order[0], order[1:2]
    people = snapshot.people.with_columns(opted_out=pl.int_range(pl.len()).is_in(unwilling))
    question = QUESTIONS[0].with_columns(person=pl.lit(asker, pl.Int32))
    ranking = ranked_by(Crew(model, asking_rules(replace(snapshot, people=people), question)), question, 5)
    scores = model.score(question)[0]
    expected = sorted(scores[np.isfinite(scores) & ~np.isin(model.candidates, [asker, *unwilling])], reverse=True)[:5]
    assert not {asker, *unwilling} & set(ranking.people[0])
    np.testing.assert_allclose(ranking.scores[0][ranking.people[0] >= 0], expected, rtol=1e-4, atol=1e-5)


def test_no_questions_give_no_lists(model):
    assert ranked_by(Crew(model, asking_rules(model.snapshot, QUESTIONS[:0])), QUESTIONS[:0], 5).people.shape == (0, 5)


def test_an_unknown_name_lists_the_models():
    with pytest.raises(InputError, match="svdpp"):
        expert_model("oracle")
