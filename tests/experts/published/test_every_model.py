import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from support import shared

from reciproca.engine.experts import expert_model
from reciproca.engine.experts.contract import QUESTION_SCHEMA
from reciproca.engine.experts.published import extra
from reciproca.errors import InputError

NEURAL = ["arib", "edqau"]
ODD_SITES = {
    "one question": (1, {}),
    "no dates": (12, dict.fromkeys(("questions", "answers", "reactions"), lambda rows: rows.drop("time"))),
    "no feedback": (12, {"answers": lambda rows: rows.drop("score", "accepted", "body"), "reactions": lambda _: None}),
    "no words": (12, {"questions": lambda rows: rows.drop("body", "tags").with_columns(title=pl.lit("?"))}),
}


@pytest.fixture(params=["svdpp", "fm", *NEURAL])
def kind(request):
    if request.param in NEURAL:
        request.getfixturevalue("neural")
    return expert_model(request.param)


@pytest.mark.parametrize("oddity", ODD_SITES)
def test_an_odd_site_still_gets_scores(kind, oddity, changed_site, new_questions):
    count, changes = ODD_SITES[oddity]
    model = kind.fit(changed_site(count, **changes))
    blank = pl.DataFrame([(None, None, [], None, None)], QUESTION_SCHEMA, orient="row")
    scores = model.score(pl.concat([new_questions, blank]))
    assert scores.shape == (5, len(model.candidates))
    assert np.isfinite(scores).all()
    assert model.score(blank.clear()).shape == (0, len(model.candidates))


def test_a_site_without_answers_is_refused(kind, changed_site):
    with pytest.raises(InputError, match="Import a Q&A site"):
        kind.fit(changed_site(3, answers=lambda _: None))


@pytest.mark.parametrize("name", NEURAL)
def test_without_the_extra_it_says_how_to_install_it(name, snapshot, monkeypatch):
    monkeypatch.setattr(extra, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=f"{name} needs the neural extra.*uv sync --extra neural"):
        expert_model(name).fit(snapshot)


def test_naming_a_model_does_not_import_torch():
    program = (
        "import sys; from reciproca.engine.experts import *; [*map(expert_model, sys.argv[1:])]; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program, *NEURAL], text=True).split()
    assert "reciproca.engine.experts.published.edqau" in loaded
    assert not {"torch", "sentence_transformers"} & set(loaded)


@pytest.mark.parametrize(
    ("name", "settings"),
    [("fm", {"non_answerers": 5}), ("arib", {"non_answerers": 5}), ("edqau", {"tokens": 32})],
)
def test_training_on_a_real_site(name, settings, neural, community):
    """Those who later answered must score higher than most others."""
    community.import_files(shared("qa/datascience.meta/Posts.xml"))
    whole, kind = community._view().settled, expert_model(name)
    cut = whole.questions["time"].quantile(0.7)
    model = kind.fit(whole.before(cut), kind.parse_settings(settings))
    later = whole.answers.filter(pl.col("time") >= cut).drop_nulls(["person", "question"])
    people = model.snapshot.locate(whole)[later["person"].to_numpy()]
    known = np.isin(people, model.candidates)
    scores = model.score(whole.questions[later["question"].filter(known)].select(QUESTION_SCHEMA.names()))
    own = scores[np.arange(len(scores)), np.searchsorted(model.candidates, people[known])]
    assert (scores < own[:, None]).mean() > 0.6
