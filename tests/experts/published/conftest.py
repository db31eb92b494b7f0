"""A generated Q&A site. Each subject has three regulars, whose answers get more votes than those of passers-by."""

from importlib.util import find_spec

import numpy as np
import polars as pl
import pytest
from support import require

from reciproca import Community
from reciproca.engine.experts.activity import DAY
from reciproca.engine.experts.contract import QUESTION_SCHEMA
from reciproca.engine.experts.published.history import History

SUBJECTS = {
    "brewing": "hops malt yeast barley ferment lager mash kettle",
    "sailing": "mast keel rudder anchor harbour spinnaker tide hull",
    "chess": "bishop rook gambit endgame castle pawn checkmate knight",
    "gardening": "compost seedling prune mulch tomato trellis soil weeds",
}
START = 1_600_000_000


def site_tables(count=240):
    random = np.random.default_rng(0)
    questions, answers, reactions = [], [], []
    for number in range(count):
        subject, time = random.choice(list(SUBJECTS)), START + number * 1.5 * DAY
        words, question = SUBJECTS[subject].split(), f"q{number}"
        body = f"<p>{' '.join(random.choice(words, random.integers(3, 12)))}</p>"
        title, tags = " ".join(random.choice(words, 3)), f"{subject};{random.choice(words[:3])}"
        questions.append((question, title, body, tags, f"asker{random.integers(30)}", time))
        regular, other = (f"{subject}{i}" for i in random.permutation(3)[:2])
        passers_by = [f"asker{i}" for i in random.choice(40, random.integers(0, 4), replace=False)]
        for place, person in enumerate([regular, *passers_by]):
            votes = int(random.integers(5, 10) if place == 0 else random.integers(-1, 4))
            text = " ".join(random.choice(words, 6))
            answers.append((f"a{len(answers)}", question, person, text, time + 600 * (place + 1), votes, place == 0))
        for kind, most in (("view", 8), ("comment", 8), ("favourite", 2)):
            reactions += [(question, other, kind, time + 60 * (i + 1)) for i in range(random.integers(most))]
    columns = {
        "questions": (questions, "id title body tags asker time"),
        "answers": (answers, "id question answerer body time score accepted"),
        "reactions": (reactions, "question user kind time"),
    }
    return {name: pl.DataFrame(rows, names.split(), orient="row") for name, (rows, names) in columns.items()}


def imported(folder, tables):
    for name, rows in tables.items():
        rows.write_csv(folder / f"{name}.csv")
    with Community(folder / "db") as community:
        community.import_files(*(folder / f"{name}.csv" for name in tables))
        return community._view().settled


@pytest.fixture(scope="session")
def site_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("site")


@pytest.fixture(scope="session")
def snapshot(site_folder):
    return imported(site_folder, site_tables())


@pytest.fixture(scope="session")
def site_db(site_folder, snapshot):
    return site_folder / "db"


@pytest.fixture(scope="session")
def history(snapshot):
    return History.of(snapshot)


@pytest.fixture
def changed_site(tmp_path):
    """changed_site(count, answers=function) is the snapshot of a site with some tables changed."""

    def make(count, **changes):
        tables = {name: changes.get(name, lambda rows: rows)(rows) for name, rows in site_tables(count).items()}
        return imported(tmp_path, {name: rows for name, rows in tables.items() if rows is not None})

    return make


@pytest.fixture(scope="session")
def new_questions():
    """One for each subject, in order."""
    rows = [(" ".join(words.split()[:4]), f"<p>{words}</p>", [name], None, None) for name, words in SUBJECTS.items()]
    return pl.DataFrame(rows, QUESTION_SCHEMA, orient="row")


@pytest.fixture(scope="session")
def finds_regulars(new_questions):
    """Whether a model's first choice for each new question is a regular of its subject."""

    def check(model):
        best = model.snapshot.people["id"].gather(model.candidates[model.score(new_questions).argmax(axis=1)])
        return all(subject in person for subject, person in zip(SUBJECTS, best, strict=True))

    return check


@pytest.fixture(scope="session")
def neural():
    require(find_spec("torch") and find_spec("sentence_transformers"), "the neural extra")
