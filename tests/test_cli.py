import subprocess
import sys

from communities import contacts


def test_the_demo_shows_peers_and_experts_and_says_it_is_generated(cli, tmp_path):
    for _ in range(2):
        run = cli("demo", "--db", tmp_path / "demo")
        assert run.code == 0
        assert all(text in run.out for text in ("generated data", "Shared topics", "Who can answer"))


def test_the_demo_leaves_a_real_database_alone(cli, community, db):
    community.import_files(contacts(("a", "b")))
    assert cli("demo", "--db", db).code == 2
    assert community.stats()["researchers"] == 2


def test_help_loads_no_numerical_library():
    script = "import sys, reciproca.cli.app; print({'numpy', 'polars', 'numba', 'flask'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
