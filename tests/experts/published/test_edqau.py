from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import scipy.sparse as sp
from scipy.special import erf, softmax

from reciproca.engine.experts.activity import DAY
from reciproca.engine.experts.contract import question_texts
from reciproca.engine.experts.published.edqau import Edqau, EdqauSettings
from reciproca.engine.experts.published.vectors import deepwalk, random_walks
from reciproca.errors import InputError

SETTINGS = EdqauSettings(width=32, recent_answers=5, answers=8, walk_dimensions=16, active_days=30)


@pytest.fixture(scope="module")
def model(neural, snapshot):
    return Edqau.fit(snapshot, SETTINGS)


def test_walks_that_would_not_fit_are_refused(neural, snapshot):
    with pytest.raises(InputError, match="Lower the settings"):
        Edqau.fit(snapshot, EdqauSettings(walks=1024, walk_length=1024))


def written_out(state, asked, questions, answers, feedback, walk):
    """One person's score, from their answers alone: no padding and no batch."""

    def w(name):
        return state[f"network.{name}"]

    def linear(name, x):
        return x @ w(f"{name}.weight").T + w(f"{name}.bias")

    def gelu(x):
        return x * (1 + erf(x / 2**0.5)) / 2

    def normed(name, x):
        centred = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return centred * w(f"{name}.weight") + w(f"{name}.bias")

    new, old = (vectors * 384**0.5 @ w("narrowed.weight").T for vectors in (asked, questions))
    h = np.vstack([old[-5:], w("mask")])
    h = h + w("positions")[-len(h) :]
    for layer in ("transformers.0", "transformers.1"):
        q, k, v = np.split(h @ w(f"{layer}.self_attn.in_proj_weight").T + w(f"{layer}.self_attn.in_proj_bias"), 3, 1)
        heads = [softmax(q[:, part] @ k[:, part].T / 4, axis=1) @ v[:, part] for part in (slice(16), slice(16, 32))]
        h = normed(f"{layer}.norm1", h + linear(f"{layer}.self_attn.out_proj", np.hstack(heads)))
        h = normed(f"{layer}.norm2", h + linear(f"{layer}.linear2", gelu(linear(f"{layer}.linear1", h))))
    praise = linear("feedback.2", gelu(linear("feedback.0", feedback)))[:, 0] * feedback.any(axis=1)
    performances = ((questions * answers).sum(axis=1) + praise)[:, None] * old
    expertise = softmax(new @ w("attention") @ performances.T) @ performances
    projection = np.hstack([w("from_interests.weight"), w("from_expertise.weight")])
    person = projection @ np.r_[h[-1], 4 * walk, expertise] + w("from_interests.bias")
    return person @ new / np.linalg.norm(person) / np.linalg.norm(new)


def test_scores_follow_the_formulas(model, snapshot, history, new_questions):
    from reciproca.engine.experts.published.edqau_training import long_term_interests

    encode, walks = SETTINGS.text_encoder.encode, long_term_interests(history, SETTINGS)
    asked, scores = encode(question_texts(new_questions))[0], model.score(new_questions)[0]
    people = model.state["active"][::3]
    assert not model.state["present"][::3].all()
    for person in people:
        own = snapshot.answers.filter(person=person).tail(8)
        questions, answers = encode(question_texts(snapshot.questions[own["question"]])), encode(own["body"])
        feedback = np.column_stack([np.arcsinh(own["score"]), own["accepted"]])
        expected = written_out(model.state, asked, questions, answers, feedback, walks[person])
        assert scores[model.candidates == person][0] == pytest.approx(expected, abs=1e-4)


def test_it_finds_the_subjects_regulars(model, finds_regulars):
    assert finds_regulars(model)


def test_the_recently_active_come_before_everyone_else(model, snapshot, new_questions):
    recent = snapshot.answers.filter(pl.col("time") >= pl.col("time").max() - 30 * DAY)["person"]
    active, scores = np.isin(model.candidates, recent), model.score(new_questions)
    assert scores[:, active].min() > scores[:, ~active].max()


def test_a_batch_sees_no_answer_to_its_own_questions(neural, snapshot, history):
    from reciproca.engine.experts.published.edqau_training import batches

    found = batches(history, SETTINGS)
    assert len(found) >= 6
    for questions, chosen, _, records in found:
        read = snapshot.answers[records.answers[records.answers >= 0]]
        assert read["time"].max() < snapshot.questions["time"][int(questions[0])]
        accepted = snapshot.answers.filter("accepted", pl.col("question").is_in(questions)).sort("question")
        assert records.people[chosen].tolist() == accepted["person"].to_list()


def test_hinge(neural):
    import torch

    from reciproca.engine.experts.published.edqau_network import hinge

    negatives, counted = torch.tensor([[0.4, 0.1, 0.9]]), torch.tensor([[True, True, False]])
    assert hinge(torch.tensor([0.5]), negatives, counted, 0.2).item() == pytest.approx(0.1 / 2)


def test_deepwalk_keeps_to_edges_and_tells_circles_apart():
    graph = sp.csr_array(sp.block_diag([1 - np.eye(6), 1 - np.eye(6), [[0]]]))
    graph.eliminate_zeros()
    walks = random_walks(graph, 3, 10)
    assert graph.toarray()[walks[:, :-1], walks[:, 1:]].all()
    vectors = deepwalk(graph, 16, 400, 20)
    cosines = vectors @ vectors.T
    assert cosines[:6, :6].min() > cosines[:6, 6:12].max()
    assert not vectors[12].any()


def test_the_width_of_the_encoder_can_be_kept_and_heads_must_divide_it(neural, changed_site, new_questions):
    small, settings = changed_site(20), replace(SETTINGS, width=0, epochs=1, batch=8)
    assert Edqau.fit(small, settings).state["interest"].shape[1] == 384
    with pytest.raises(InputError, match="heads=5 must divide"):
        Edqau.fit(small, replace(settings, heads=5))
