"""A damaged cache changes no answer, and is made again."""

import shutil

import numpy as np
import polars as pl
import pytest
import scipy.sparse as sp
from faults.test_kills import QUERY, WHO

from reciproca.community import cache
from reciproca.community.cache import Cache
from reciproca.graph_schema.store import Head


def truncate(path, random):
    path.write_bytes(path.read_bytes()[: random.randrange(path.stat().st_size)])


def flip_bytes(path, random):
    """Always in a name too, where there is one: no parser would notice that."""
    content = bytearray(path.read_bytes().replace(b"Researcher 0", b"Researcher 1"))
    for _ in range(20):
        content[random.randrange(len(content))] ^= 1 << random.randrange(8)
    path.write_bytes(content)


def delete(path, random):
    path.unlink()


def replace_with_a_folder(path, random):
    path.unlink()
    (path / "inside").mkdir(parents=True)


def replace_its_folder_with_a_file(path, random):
    shutil.rmtree(path.parent, ignore_errors=True)
    path.parent.touch()


@pytest.mark.parametrize(
    ("address", "command", "pattern"),
    [
        ("embedded", ("recommend", WHO), "*.zip"),
        ("neo4j", ("recommend", WHO), "*.zip"),
        ("embedded", ("cypher", QUERY), "cypher-*"),
    ],
    ids=["embedded", "neo4j", "cypher"],
    indirect=["address"],
)
def test_every_kind_of_damage(subject, editions, rounds, cli, command, pattern):
    editions.load(subject.address, 0)
    command = *command, "--format", "csv"
    expected = cli(*command).rows

    def kept():
        return {path: path.is_file() and path.stat().st_mtime_ns for path in subject.cache_folder().rglob(pattern)}

    count = len(kept())
    for _ in rounds:
        for damage in (truncate, flip_bytes, delete, replace_with_a_folder, replace_its_folder_with_a_file):
            for path in sorted(kept()):
                damage(path, rounds.random)
                rounds.outcomes[damage.__name__] += 1
            damaged = kept()
            assert cli(*command).rows == expected != []
            assert len(kept().items() - damaged.items()) == len(kept()) == count > 0, damage.__name__


def test_no_byte_can_change_what_is_loaded(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "SLICE_BYTES", 20)
    contents = {"rows": pl.DataFrame({"n": [1, 2, 3], "text": ["a", None, "c"]}), "values": np.arange(12.0)}
    contents |= {"matrix": sp.csr_array(np.eye(2)), "none": pl.DataFrame(schema={"n": pl.Int8})}
    kept = Cache(tmp_path, Head("store", 1, 1))
    kept.save("it", contents)

    def shown(loaded):
        return loaded and {name: str(value) for name, value in loaded.items()}

    assert shown(kept.load("it")) == (expected := shown(contents))
    assert kept.load("it")["rows"].n_chunks() == 1
    whole = (path := kept.folder / "it.zip").read_bytes()
    for place in range(0, len(whole), 7):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        assert shown(kept.load("it")) in (None, expected), place


def test_a_slow_fit_does_not_put_back_an_earlier_revision(tmp_path):
    root = tmp_path / "cache"
    slow, later = Cache(root, Head("store", 1, 1)), Cache(root, Head("store", 2, 2))
    slow._since -= 1  # files' times are coarser than the clock
    for each in (later, slow):
        each.save("it", {"values": np.arange(3)})
    assert list(root.iterdir()) == [later.folder]

    restored = Cache(root, Head("backup", 1, 1))
    restored.save("it", {"values": np.arange(3)})
    assert list(root.iterdir()) == [restored.folder]
