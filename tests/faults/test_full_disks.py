"""With too little room, a command works or gives one message. Once there is room, it works."""

import shutil

import pytest
from faults.harness import Process, small_disk
from faults.test_kills import QUERY, WHO


def with_little_room(rounds, nearly_full, most, *command):
    with nearly_full(int(most * rounds.random.random() ** 2)) as faults:
        process = Process(*command, **faults).finish()
    assert process.code == 0 or (process.code, process.output.count("Error: ")) == (2, 1), process.output
    rounds.outcomes[process.output.partition("Error: ")[2].strip()[-100:] or "worked"] += 1
    return process


@pytest.mark.parametrize(
    ("address", "place"), [("embedded", "db"), ("embedded", "temporary"), ("neo4j", "user-cache")], indirect=["address"]
)
def test_an_import(subject, editions, rounds, tmp_path, place):
    with small_disk(tmp_path / place) as nearly_full:
        before = subject.imported()
        for edition in (number % 2 for number in range(2 * len(list(rounds)))):
            most = 500_000 if place == "db" else 100_000
            process = with_little_room(rounds, nearly_full, most, *editions.command(edition))
            assert subject.imported() == (before if process.code else editions.record(edition))
            editions.load(subject.address, edition)
            assert (before := subject.imported()) == editions.record(edition)
            subject.assert_whole()
            subject.assert_no_litter()
        assert list((tmp_path / "temporary").iterdir()) == []


@pytest.mark.parametrize(
    ("command", "most"), [(("recommend", WHO), 100_000), (("cypher", QUERY), 3_000_000)], ids=["recommend", "cypher"]
)
def test_a_cache(db, editions, rounds, cli, command, most):
    command = *command, "--format", "csv"
    with small_disk(db / "reciproca-cache") as nearly_full:
        editions.load(db, 0)
        expected = cli(*command).out.splitlines()
        for _ in rounds:
            (folder,) = (db / "reciproca-cache").iterdir()
            shutil.rmtree(folder)
            process = with_little_room(rounds, nearly_full, most, *command)
            assert "room" in process.output if process.code else set(expected) <= set(process.output.splitlines())
            assert cli(*command).out.splitlines() == expected
            assert list(folder.glob(".*")) == []
