"""Routing on papers."""

from importlib.util import find_spec

import numpy as np
import polars as pl
import pytest
from support import require

from reciproca.engine.arrays import incidence
from reciproca.engine.crew import Crew
from reciproca.engine.eligibility import Rules
from reciproca.engine.experts.contract import as_questions
from reciproca.engine.experts.literature import Literature
from reciproca.engine.experts.ranking import ranked_by
from reciproca.engine.text import count_terms, tf_idf

PAPERS = [
    ("Volume rendering with transfer functions", "Ada Lovelace", 2015),
    ("基于深度学习的专家推荐方法", "王 伟", 2020),
    ("城市交通流量预测", "李 娜", 2020),
    ("Dogs and their puppies", "Jane Goodall", 2020),
    *((f"Rendering graph layouts, part x{number}", "Paul Erdos", 2020) for number in range(40)),
]


@pytest.fixture
def library(community):
    community.import_files(pl.DataFrame(PAPERS, ["title", "authors", "year"], orient="row"))
    return community


def test_one_relevant_paper_beats_forty_loosely_related(library):
    rows = library.route("How do I design transfer functions for volume rendering?")
    assert rows["expert"].to_list() == ["Ada Lovelace", "Paul Erdos"]
    assert rows["evidence"][0].to_list() == [PAPERS[0][0]]


def test_scores_tell_a_known_subject_from_a_foreign_one(library):
    known, foreign = (
        library.route(text)["score"][0] for text in (PAPERS[0][0], "rendering duck fat for roast potatoes")
    )
    assert known > 3 * foreign
    assert library.route("sourdough").is_empty()


def test_chinese_is_segmented(library):
    assert library.route("如何为问答社区推荐专家？")["expert"].to_list() == ["王 伟"]


def test_an_author_is_not_asked_their_own_question_or_asked_twice(library):
    assert library.route("volume rendering", asker="Ada Lovelace")["expert"].to_list() == ["Paul Erdos"]
    asked = [library.route("volume rendering", 1, record=True)["expert"].item() for _ in range(2)]
    assert asked == ["Ada Lovelace", "Paul Erdos"]


def test_a_live_answer_does_not_displace_the_authors(library):
    library.add_question("1", "Which layouts suit trees?")
    library.add_answer("2", "1", "Paul Erdos", body="Tidy ones.")
    assert library.route("transfer functions for volume rendering")["expert"][0] == "Ada Lovelace"


def test_a_batch_gives_the_formula_and_the_closest_paper(library):
    snapshot = library._view().snapshot
    model, texts = Literature.fit(snapshot), pl.Series(["graph rendering x7", "volume"])
    nobody = incidence([], [], (2, snapshot.size))
    people, scores = ranked_by(Crew(model, Rules.of(np.ones(snapshot.size), nobody)), as_questions(texts), 2)
    papers = model.closest_papers(as_questions(texts), people)[..., 0]
    vocabulary = model.state["vocabulary"]
    asked, written = (tf_idf(count_terms(t, vocabulary), vocabulary) for t in (texts, snapshot.papers["title"]))
    freshness = 0.5 ** ((2020 - snapshot.papers["year"].to_numpy()) / 3)
    expected = (((asked @ written.T).toarray() ** 4 * freshness) @ snapshot.wrote.T) ** 0.25
    np.testing.assert_allclose(scores, -np.sort(-expected)[:, :2], rtol=1e-3)
    assert snapshot.papers["title"][int(papers[0, 0])].endswith("x7")
    assert people[1, 1] == -1


def test_embeddings_find_a_subject_under_other_words(library):
    require(find_spec("sentence_transformers"), "the neural extra")
    assert library.route("canine breeds").is_empty()
    assert library.route("canine breeds", settings={"embeddings": True})["expert"][0] == "Jane Goodall"


def test_embeddings_are_a_signal_on_a_site_too(forum):
    require(find_spec("sentence_transformers"), "the neural extra")
    plain, embedded = (
        forum.expertise_on(3, "yachts on the ocean", settings={"embeddings": on})["score"][0] for on in (False, True)
    )
    assert embedded > 1.1 * plain
