"""A Dask scheduler and its workers, as processes on loopback."""

import json
import os
import shutil
import subprocess
import sys
import time
from importlib.util import find_spec

import pytest
from support import require

from reciproca import Community
from reciproca.loaders.generated import generated_community

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
WITHOUT_RECIPROCA = "sys.modules['reciproca'] = None"


class LocalDask:
    """The scheduler cannot import reciproca, and no process is told of a database."""

    def __init__(self, folder):
        require(find_spec("distributed"), "the cluster extra")
        self.folder, self.workers = folder, []
        note = folder / "scheduler.json"
        self.scheduler = self._run("scheduler", WITHOUT_RECIPROCA, "--port", "0", "--scheduler-file", note)
        self.until(lambda: note.exists() and note.read_text().endswith("}"))
        self.address = json.loads(note.read_text())["address"]

    def __enter__(self):
        from distributed import Client

        self.client = Client(self.address, set_as_default=False)
        return self

    def __exit__(self, *exception):
        self.client.close()
        for process in (*self.workers, self.scheduler):
            process.kill()
            process.wait()

    def add_workers(self, count, prelude=""):
        options = self.address, "--no-nanny", "--nthreads", "2", "--local-directory", self.folder
        self.workers += [self._run("worker", prelude, *options) for _ in range(count)]
        self._settle()

    def kill_workers(self, count):
        for _ in range(count):
            process = self.workers.pop(0)
            process.kill()
            process.wait()
        self._settle()

    def _settle(self):
        self.until(lambda: len(self.client.nthreads()) == len(self.workers))

    def _run(self, program, prelude, *options):
        code = f"import sys\n{prelude}\nfrom distributed.cli.dask_{program} import main\nmain()"
        unset = ("RECIPROCA_", "NEO4J_", "PYTHONDONTWRITEBYTECODE")
        environment = {name: value for name, value in os.environ.items() if not name.startswith(unset)}
        environment["DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT"] = "10s"  # how long a dead worker is tried
        with (self.folder / "log").open("a") as log:
            command = [sys.executable, "-c", code, *LOOPBACK, *options]
            return subprocess.Popen(command, cwd=self.folder, env=environment, stdout=log, stderr=log)

    def until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, (self.folder / "log").read_text()
            time.sleep(0.05)


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with LocalDask(tmp_path_factory.mktemp("dask")) as cluster:
        cluster.add_workers(2)
        yield cluster


@pytest.fixture
def bare_dask(tmp_path):
    with LocalDask(tmp_path) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def tables():
    return generated_community(80)


@pytest.fixture(scope="session")
def fitted(tables, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    with Community(folder) as community:
        community.import_files(*tables.values())
        community.recommend_all()
        community.route("protein folding")
    return folder


@pytest.fixture
def loaded(fitted, db, community, monkeypatch):
    """With blocks and batches so small that 80 people make many."""
    shutil.copytree(fitted, db)
    monkeypatch.setattr("reciproca.engine.peers.batches.PEOPLE_PER_BLOCK", 4)
    monkeypatch.setattr("reciproca.engine.experts.contract.CELLS_PER_BATCH", 3000)
    for module in ("batches", "expert_rows"):
        monkeypatch.setattr(f"reciproca.community.{module}.ROWS_PER_BATCH", 50)
    return community


@pytest.fixture
def questions(tables, tmp_path):
    path = tmp_path / "questions.csv"
    tables["questions"].drop("id").head(60).write_csv(path)
    return path
