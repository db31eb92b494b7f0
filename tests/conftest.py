import pytest
from hypothesis import HealthCheck, settings
from support import Run

from reciproca import Community
from reciproca.cli import main

settings.register_profile(
    "seeded", derandomize=True, max_examples=25, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def db(tmp_path, monkeypatch):
    """A database that does not exist yet. It is the default for `cli` and `community`."""
    monkeypatch.setenv("RECIPROCA_DB", str(tmp_path / "db"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user-cache"))
    return tmp_path / "db"


@pytest.fixture
def community(db):
    with Community(db) as opened:
        yield opened


@pytest.fixture
def write(tmp_path):
    """write("contacts.csv", text) makes a file and returns its path."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def cli(db, capsys):
    """cli("stats", "--format", "json") runs the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Run(stopped.value.code, *capsys.readouterr())

    return run
