"""A made-up community for the demo and for tests. Nobody in it is real, and their names say so."""

from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
import polars as pl

FIELDS = {
    "proteins": "protein folding enzyme binding peptide ligand docking crystallography mutation kinase",
    "climate": "climate ocean rainfall glacier monsoon drought aerosol carbon permafrost circulation",
    "language": "translation parsing corpus grammar speech dialogue morphology semantics lexicon syntax",
    "robots": "robot grasping locomotion lidar odometry actuator swarm manipulation drone navigation",
    "quantum": "quantum qubit entanglement photon superconductor decoherence laser spin cavity lattice",
    "epidemics": "epidemic vaccine transmission cohort outbreak antibody malaria screening virus immunity",
    "graphs": "graph network centrality clustering colouring matching spectral layout motif bipartite",
    "markets": "auction pricing inflation wages liquidity tariff bargaining credit monopoly pension",
}
TITLES = ("{} and {} in {}", "A study of {} with {} and {}", "From {} to {} through {}")
INSTITUTIONS = [f"Example University {letter}" for letter in "ABCDEF"]
START, DAYS = datetime(2016, 1, 1, tzinfo=UTC), 3650


class _Generator:
    """People have a field, a workplace, a joining day and a level of energy, which together decide whom they meet."""

    def __init__(self, size: int, seed: int) -> None:
        self.random = random = np.random.default_rng(seed)
        self.names = np.array([f"Researcher {number:03}" for number in range(1, size + 1)])
        self.field = np.arange(size) % len(FIELDS)
        self.place = random.integers(len(INSTITUTIONS), size=size)
        self.joined = random.uniform(-0.5, 0.9, size) * DAYS
        self.energy = random.lognormal(0, 0.7, size)
        self.joined[0], self.energy[0] = -1, 3  # the one whom the demo shows
        self.words = [words.split() for words in FIELDS.values()]

    def pick(self, day: float, count: int = 1, near: int | None = None) -> list[int]:
        weights = self.energy * np.where(self.joined <= day, np.exp((self.joined - day) / DAYS), 1e-9)
        if near is not None:
            weights = weights * (1 + 30 * (self.field == self.field[near])) * (1 + 4 * (self.place == self.place[near]))
            weights[near] = 0
        return self.random.choice(len(weights), count, replace=False, p=weights / weights.sum()).tolist()

    def terms(self, person: int, count: int) -> list[str]:
        return self.random.choice(self.words[self.field[person]], count, replace=False).tolist()

    def days(self, count: int) -> list[float]:
        return np.sort(self.random.uniform(0, DAYS - 10, count)).tolist()


def generated_community(size: int = 240, seed: int = 0) -> dict[str, pl.DataFrame]:
    """Tables as a user would import them: people, papers, contacts, questions and answers."""
    maker = _Generator(size, seed)
    people = pl.DataFrame(
        {
            "name": maker.names,
            "institution": [INSTITUTIONS[place] for place in maker.place],
            "interests": ["; ".join(maker.terms(person, 3)) for person in range(size)],
        }
    )
    return {
        "people": people,
        "papers": _papers(maker, size),
        "contacts": _contacts(maker, 4 * size),
        **_forum(maker, size),
    }


def _papers(maker: _Generator, count: int) -> pl.DataFrame:
    rows: list[dict[str, Any]] = []
    for number, day in enumerate(maker.days(count)):
        [lead] = maker.pick(day)
        team = [lead, *maker.pick(day, int(maker.random.integers(1, 4)), near=lead)]
        venue = f"Example Journal of {list(FIELDS)[maker.field[lead]].title()}"
        earlier = [row["id"] for row in rows if row["venue"] == venue]
        rows.append(
            {
                "id": f"example-{number}",
                "title": TITLES[number % len(TITLES)].format(*maker.terms(lead, 3)).capitalize(),
                "abstract": " ".join(word for author in team for word in maker.terms(author, 3)),
                "year": _moment(day).year,
                "venue": venue,
                "authors": ";".join(maker.names[team]),
                "affiliations": ";".join(INSTITUTIONS[place] for place in maker.place[team]),
                "references": ";".join(maker.random.permutation(earlier)[:3]),
            }
        )
    return pl.DataFrame(rows)


def _contacts(maker: _Generator, count: int) -> pl.DataFrame:
    rows = []
    for day in maker.days(count):
        [sender] = maker.pick(day)
        [recipient] = maker.pick(day, near=sender)
        rows.append((maker.names[sender], maker.names[recipient], _moment(day)))
        if maker.random.random() < (0.7 if maker.field[sender] == maker.field[recipient] else 0.2):
            rows.append((maker.names[recipient], maker.names[sender], _moment(day + 2)))
    return pl.DataFrame(rows, schema=["source", "target", "time"], orient="row")


def _forum(maker: _Generator, count: int) -> dict[str, pl.DataFrame]:
    questions: list[tuple[Any, ...]] = []
    answers: list[tuple[Any, ...]] = []
    for number, day in enumerate(maker.days(count), start=1):
        [asker] = maker.pick(day)
        title = "How does {} affect {}?".format(*(terms := maker.terms(asker, 2)))
        questions.append((number, title, ";".join(terms), maker.names[asker], _moment(day)))
        for place, helper in enumerate(maker.pick(day, 2, near=asker)):
            text, votes = " ".join(maker.terms(helper, 4)), int(maker.random.poisson(maker.energy[helper]))
            answers.append(
                (count + len(answers) + 1, number, maker.names[helper], text, _moment(day + 1), votes, not place)
            )
    return {
        "questions": pl.DataFrame(questions, schema=["id", "title", "tags", "asker", "time"], orient="row"),
        "answers": pl.DataFrame(
            answers, schema=["id", "question", "answerer", "body", "time", "score", "accepted"], orient="row"
        ),
    }


def _moment(day: float) -> datetime:
    return START + timedelta(seconds=round(day * 86_400))
