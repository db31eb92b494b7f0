import math
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import shared

from reciproca.engine.arrays import Rows, row_counts, summed
from reciproca.engine.experts.contract import QUESTION_SCHEMA, question_texts
from reciproca.engine.experts.published.factors import Factors, descend, factorise
from reciproca.engine.experts.published.history import History
from reciproca.engine.experts.published.svdpp import Svdpp, SvdppSettings, expertise
from reciproca.engine.text import count_terms, tf_idf
from reciproca.errors import InputError

ratings = st.dictionaries(st.tuples(st.integers(0, 5), st.integers(0, 7)), st.floats(0, 1), min_size=1)


def matrix(cells):
    return summed(*zip(*cells, strict=True), list(cells.values()), (6, 8))


def textbook_epoch(factors, cells, order, mean, rate, penalty, plain):
    p, s, x, person_bias, question_bias = factors
    for u in order:
        answered = sorted(q for person, q in cells if person == u)
        for q in answered:
            own = p[u] + (0 if plain else x[answered].mean(axis=0))
            error, asked = cells[u, q] - (own @ s[q] + mean + question_bias[q] + person_bias[u]), s[q].copy()
            s[q] += rate * (error * own - penalty * s[q])
            p[u] += rate * (error * asked - penalty * p[u])
            if not plain:
                x[answered] += rate * (error * asked / len(answered) - penalty * x[answered])
                person_bias[u] += rate * (error - penalty * person_bias[u])
                question_bias[q] += rate * (error - penalty * question_bias[q])


@given(ratings, st.booleans())
def test_the_kernel_takes_the_textbook_steps(cells, plain):
    rated, random = matrix(cells), np.random.default_rng(1)
    fast = Factors.initial(rated, 5, random)
    slow, mean = Factors(*(part.astype(float) for part in fast)), 0 if plain else 0.5
    for _ in range(3):
        order = random.permutation(np.flatnonzero(row_counts(rated)))
        descend(fast, Rows.of(rated), order, *np.float32([mean, 0.1, 0.28]), plain)
        textbook_epoch(slow, cells, order, mean, 0.1, 0.28, plain)
    for name in set(Factors._fields) - ({"implicit"} if plain else set()):
        np.testing.assert_allclose(getattr(fast, name), getattr(slow, name), atol=1e-5)


def test_it_fits_what_it_saw_and_gives_strangers_the_mean():
    cells = {(0, 0): 0.9, (0, 1): 0.1, (1, 0): 0.2, (1, 1): 0.8}
    learned = factorise(matrix(cells), 8, 0, 0.1, 500)
    assert learned.predict(np.array([0, 0, 1, 1, 5]), np.array([0, 1, 0, 1, 7])) == pytest.approx(
        [*cells.values(), 0.5], abs=0.01
    )


@pytest.mark.parametrize("shift", [0, -20])
def test_expertise_follows_the_formula(history, shift):
    history = replace(history, answers=history.answers.with_columns(pl.col("score") + shift))
    votes = {(q, u): score for q, u, score in history.answers.select("question", "person", "score").rows()}
    scale = np.mean(list(votes.values())) if shift == 0 else 1
    for q, u, value in expertise(history).select("question", "person", "expertise").rows():
        on_question = np.mean([score for (question, _), score in votes.items() if question == q])
        assert value == pytest.approx(1 / (1 + math.exp(-(votes[q, u] - on_question) / scale)))


def test_a_new_question_is_the_weighted_mean_of_its_three_nearest(snapshot, new_questions):
    model = Svdpp.fit(snapshot, SvdppSettings(penalty=0.01))
    state, vocabulary = model.state, model.state["vocabulary"]
    old, new = (
        tf_idf(count_terms(question_texts(rows), vocabulary), vocabulary).toarray()
        for rows in (snapshot.questions, new_questions)
    )
    for asked, scores in zip(new, model.score(new_questions), strict=True):
        nearest = np.argsort(-(old @ asked))[:3]
        each = state["people"] @ state["questions"][nearest].T + state["question_bias"][nearest]
        expected = np.average(each, axis=1, weights=old[nearest] @ asked) + state["person_bias"]
        np.testing.assert_allclose(scores, expected[model.candidates], atol=1e-5)


def test_a_rate_that_diverges_is_named(snapshot):
    with pytest.raises(InputError, match="Lower the setting `rate`"):
        Svdpp.fit(snapshot, SvdppSettings(rate=1, penalty=0, factors=1000, epochs=100))


def test_on_a_real_site_better_voted_people_get_higher_scores(community):
    community.import_files(shared("qa/datascience.meta/Posts.xml"))
    snapshot = community._view().settled
    model, shown = (
        Svdpp.fit(snapshot),
        expertise(History.of(snapshot)).group_by("person").agg(pl.col("expertise").mean()),
    )
    scores = model.score(snapshot.questions.select(QUESTION_SCHEMA.names())).mean(axis=0)
    assert np.corrcoef(scores[np.searchsorted(model.candidates, shown["person"])], shown["expertise"])[0, 1] > 0.8
