from collections import Counter

import numpy as np
import polars as pl
import pytest

from reciproca.engine.experts.contract import question_texts
from reciproca.engine.experts.published.arib import Arib, AribSettings, deeds
from reciproca.engine.experts.published.behaviour import MONTH, Subjects, ability
from reciproca.engine.text import count_terms


@pytest.fixture(scope="module")
def subjects(snapshot):
    return Subjects.learn(snapshot.questions)


def points(history, answer_points, since=-np.inf, until=np.inf):
    """(question, person) → the paper's behaviour score."""
    within, scores = pl.col("time").is_between(since, until, "right"), Counter()
    counts = Counter(history.reactions.filter(within).select("question", "person", "kind").rows())
    for (question, person, kind), count in counts.items():
        views, comments = 1 if count <= 3 else 2 if count <= 5 else 3, 1 if count <= 5 else 2
        scores[question, person] += {"view": views, "comment": comments, "favourite": 1}[kind]
    for question, person, votes in history.answers.filter(within).select("question", "person", "score").rows():
        scores[question, person] += answer_points(question, votes)
    return scores


def shares(history, scores, tag):
    tags, totals = history.whole.questions["tags"].to_list(), np.zeros(history.whole.size)
    for (question, person), score in scores.items():
        totals[person] += score * (tag in tags[question])
    return totals / (totals.sum() or 1)


def test_shares_follow_the_formulas(history, subjects, new_questions):
    asked = new_questions[1].with_columns(tags=pl.lit(["Sailing", "unheard-of", "keel"]))
    words, vocabulary = subjects.state["words"], subjects.state["vocabulary"]
    new, old = count_terms(question_texts(asked), vocabulary).indices, subjects.state["counts"].toarray()

    def similarity(question, votes):
        own = np.repeat(np.arange(len(words)), old[question].astype(int))
        return np.mean([max(0, *(words[word] @ words[other] for other in new)) for word in own])

    overall, monthly = AribSettings().behaviour(history).shares(*subjects.related(asked), np.arange(history.whole.size))
    mean, ever = history.answers["score"].mean(), points(history, similarity)
    for place, tag in enumerate(["sailing", "keel"]):
        np.testing.assert_allclose(overall[0, :, place], shares(history, ever, tag), atol=1e-5)
        for month, ago in enumerate([2, 1, 0]):
            until = history.now - ago * MONTH
            scores = points(history, lambda _, votes: 5 if votes > mean else 4, until - MONTH, until)
            np.testing.assert_allclose(monthly[0, :, month, place], shares(history, scores, tag), atol=1e-5)
    assert monthly[0, :, :, 0].sum() == pytest.approx(3)
    assert not overall[0, :, 2:].any()


def test_words_of_one_subject_are_alike(subjects, new_questions):
    counts = count_terms(
        question_texts(new_questions.with_columns(tags=pl.lit([], pl.List(pl.String)))), subjects.state["vocabulary"]
    )
    rows = subjects.related(new_questions)[0][::5].toarray() > 0
    for similar, same in zip(subjects.similarities(counts), rows, strict=True):
        assert similar[same].min() > similar[~same].max()


def test_levels_labels_and_ability(history):
    done = deeds(history, top=5).join(history.votes(), on=["question", "person"], how="left")
    good = pl.col("votes") > history.answers["score"].mean()
    assert done["level"].to_list() == done.select((2 + good).fill_null(1)).to_series().to_list()
    labels = done.drop_nulls("votes").sort("votes")["label"]
    assert labels.is_sorted()
    assert 0 < labels.min() < 1 < 4 < labels.max() < 5
    logs = np.log1p(history.reputations().to_numpy())
    np.testing.assert_allclose(ability(history), logs / logs.max())


@pytest.fixture(scope="module")
def model(neural, snapshot):
    return Arib.fit(snapshot, AribSettings(periods=6))


def test_scores_are_the_regression_on_an_lstm_written_out(model, history, new_questions):
    def weights(name):
        return model.state[f"network.{name}"]

    def level(months):
        hidden = cell = np.zeros(5)
        for month in np.sqrt(months):
            gates = weights("memory.weight_ih_l0") @ month + weights("memory.weight_hh_l0") @ hidden
            gates = (gates + weights("memory.bias_ih_l0") + weights("memory.bias_hh_l0")).reshape(4, 5)
            enter, forget, _, leave = 1 / (1 + np.exp(-gates))
            cell = forget * cell + enter * np.tanh(gates[2])
            hidden = leave * np.tanh(cell)
        hidden = np.tanh(weights("levels.0.weight") @ hidden + weights("levels.0.bias"))
        return np.argmax(weights("levels.2.weight") @ hidden + weights("levels.2.bias"))

    seen, scores = model.settings.behaviour(history), model.score(new_questions)
    overall, monthly = seen.shares(*Subjects(model.state).related(new_questions), model.candidates)
    for cell in np.ndindex(scores.shape):
        variables = [*overall[cell][:3], level(monthly[cell]), seen.ability[model.candidates[cell[1]]]]
        assert scores[cell] == pytest.approx(model.state["weights"] @ variables + model.state["intercept"][0], abs=1e-4)
    assert len({level(months) for months in monthly[0]}) > 1


def test_it_finds_the_subjects_regulars(model, finds_regulars):
    assert finds_regulars(model)


def test_words_stand_in_on_a_site_without_tags(neural, changed_site, finds_regulars):
    untagged = changed_site(120, questions=lambda rows: rows.drop("tags"))
    assert finds_regulars(Arib.fit(untagged, AribSettings(periods=4, non_answerers=5)))
