"""Two importers at once."""

from faults.harness import FORKS, Process


def test_both_create_the_database_then_both_replace_one_source(subject, editions, rounds):
    def at_once(*commands):
        barrier = FORKS.Barrier(len(commands))
        for process in [process.finish() for process in [Process(*each, barrier=barrier) for each in commands]]:
            assert process.code == 0, process.output
            rounds.outcomes["imported"] += 1

    for number in rounds:
        subject.erase()
        if subject.outside and number % 2:  # a server that is new has none
            for kind in ("CONSTRAINT", "INDEX"):
                for (name,) in subject.outside(f"SHOW {kind} YIELD name WHERE name STARTS WITH 'reciproca'"):
                    subject.outside(f"DROP {kind} {name}")
        at_once(editions.command(0), editions.command(0))
        assert subject.imported() == editions.record(0)
        at_once(editions.command(0), editions.command(1))
        assert subject.imported() in (editions.record(0), editions.record(1))
        subject.assert_whole()
        subject.assert_no_litter()
