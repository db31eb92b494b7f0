import subprocess
import sys
from pathlib import Path

from reciproca.graph_schema.scratch import scratch_folder

KILLED_AT_WORK = """
import os, pathlib, sys
from reciproca.graph_schema.scratch import scratch_folder
with scratch_folder(*map(pathlib.Path, sys.argv[1:])) as folder:
    (folder / "private").touch()
    print(folder / "private", flush=True)
    os.kill(os.getpid(), 9)
"""


def left_by_a_kill(*parent):
    run = subprocess.run([sys.executable, "-c", KILLED_AT_WORK, *parent], capture_output=True, text=True)
    assert run.returncode == -9, run.stderr
    return Path(run.stdout.strip())


def test_nothing_stays_in_the_temporary_folder(temporary):
    assert left_by_a_kill().is_relative_to(temporary)
    assert list(temporary.iterdir()) == []


def test_elsewhere_the_next_removes_it_and_spares_those_in_use(temporary):
    with scratch_folder(temporary) as in_use:
        left = left_by_a_kill(temporary)
        assert left.exists()
        with scratch_folder(temporary):
            assert (left.exists(), in_use.exists()) == (False, True)
    assert list(temporary.iterdir()) == []
