"""Every `sh`, `python` and `cypher` block runs, on its own, in a folder that has example files and a database."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

import polars as pl
import pytest
from either_store import neo4j_address, outside
from support import require

from docs import example_files, manual, stand_ins
from reciproca import Community

__all__ = ["neo4j_address", "outside"]

# The only shell commands that do not run. The files that they name are still checked.
NOT_RUN = {
    "installs": r"^(pip|uv (sync|pip|tool)|apt) ",
    "starts servers, or sets their secrets; stand-ins take their place": r"^(docker|dask|ssh) |^export \w+=\.\.\.",
    "runs the checks": r"\bpytest\b|\.ci/run|scripts/check-release",
    "measures on large data": r"\bbenchmarks/|\.\./shared/",
}
# A command without shell features runs in this process, which saves a second of imports.
PLAIN = re.compile(
    r"""((?:reciproca|export)(?: +(?:'[^']*'|"[^"$`]*"|[^\s'"$`|&;<>*#])+)*)(?: > (\S+))?[ &]*(?:#.*)?"""
)
NEO4J = r"(neo4j|bolt)(\+s)?://[^\s\"']+"
SCHEDULER = r"(tcp|tls)://[^\s\"']+|(?<=--scheduler )\S+|(?<=scheduler=\")[^\"]+"
SERVICE = r"http://(127\.0\.0\.1|localhost):8000"
NEURAL = r"\b(arib|edqau|embeddings)\b"
TOKEN = "the-operator-of-the-examples"


def commands(text):
    lines = [line.strip() for line in text.replace("\\\n", "").splitlines()]
    left_out = re.compile("|".join([r"^(#|$)", *NOT_RUN.values()]))
    return [line.removeprefix("uv run ") for line in lines if not left_out.search(line)]


def examples():
    for block in (block for page in manual.PAGES for block in manual.blocks(page)):
        if block.language in ("python", "cypher") or (block.language == "sh" and commands(block.text)):
            yield block


@pytest.fixture(scope="session")
def database(tmp_path_factory):
    """With its default models fitted."""
    folder = tmp_path_factory.mktemp("examples")
    example_files.provide("scopus.csv staff.xlsx contacts.csv site.7z", folder)
    with Community(folder / "db") as community:
        community.import_files(folder / "scopus.csv", folder / "staff.xlsx", folder / "contacts.csv")
        community.import_files(folder / "site.7z", source=example_files.SITE)
        community.recommend("Ada Lovelace")
        community.route("edge bundling")
    return folder / "db"


class Reader:
    """Follows an example. Each address in it is first replaced by that of a server that the test has started."""

    def __init__(self, request, servers):
        self.fixture, self.servers = request.getfixturevalue, servers
        self.printed, self.addresses = "", set()

    def sh(self, text):
        script = []
        for line in self._localised("\n".join(commands(text))).splitlines():
            if not script and (plain := PLAIN.fullmatch(line)):
                self._plain(*shlex.split(plain[1]), into=plain[2])
            else:
                script.append(line)
        if script:
            self._bash("\n".join(script))

    def python(self, text):
        text = self._localised(text)
        self.fixture("monkeypatch").setattr("waitress.serve", _answer_one_request)
        with Community("reciproca-db") as community:
            given = {"Community": Community, "community": community, "pl": pl, "token": TOKEN}
            exec(text, {"__name__": "__main__", **given})

    def cypher(self, text):
        self._localised("neo4j://localhost")
        self.fixture("outside")(text)

    def _plain(self, program, *arguments, into):
        if program == "export":
            for assignment in arguments:
                self.fixture("monkeypatch").setenv(*assignment.split("=", 1))
        elif {"serve", "--serve"} & set(arguments):
            with stand_ins.service(*arguments):
                pass
        else:
            run = self.fixture("cli")(*arguments)
            assert run.code == 0, f"reciproca {shlex.join(arguments)}\n{run.err}"
            self.printed += run.out
            if into:
                Path(into).write_text(run.out, encoding="utf-8")

    def _bash(self, script):
        strange = set(re.findall(r"(?<!--url )\b\w+://[\w.:-]+", script)) - self.addresses
        assert not strange, f"The tests have no stand-in for {strange}."
        assert not re.search(r"reciproca .*serve\b", script), "Put `serve` on a plain line, before shell code."
        for program in {"bash", *re.findall(r"\b(curl|jq)\b", script)}:
            require(shutil.which(program), f"{program} on PATH")
        # A refusal fails the example. Someone who types it is slower than the job, so wait for that as they would.
        prelude = 'curl() { command curl --fail --retry 120 --retry-delay 1 --retry-all-errors "$@"; }\n'
        done = subprocess.run(["bash", "-euo", "pipefail", "-c", prelude + script], capture_output=True, timeout=300)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()

    def _localised(self, text):
        if re.search(NEURAL, text):
            require(find_spec("sentence_transformers"), "the neural extra")
        if "openalex" in text:
            self.fixture("monkeypatch").setenv("OPENALEX_URL", self.servers.enter_context(stand_ins.openalex()))
        if re.search(SERVICE, text):
            text = self._moved(SERVICE, self.servers.enter_context(stand_ins.service("serve")), text)
        if re.search(SCHEDULER, text):
            require(find_spec("distributed"), "the cluster extra")
            text = self._moved(SCHEDULER, self.servers.enter_context(stand_ins.scheduler()), text)
        if re.search(NEO4J, text):
            if not re.search(rf"\b(demo --db|copy \S+) {NEO4J}", text):  # those need an empty server
                self._plain("reciproca", "copy", "reciproca-db", self.fixture("neo4j_address"), into=None)
            text = self._moved(NEO4J, self.fixture("neo4j_address"), text)
        return text

    def _moved(self, pattern, address, text):
        self.addresses.add(address)
        return re.sub(pattern, address, text)


def _answer_one_request(app, **_):
    assert app.test_client().get("/api/health").status_code == 200


@pytest.fixture
def reader(request, db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("RECIPROCA_DB", "RECIPROCA_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("RECIPROCA_TOKEN", TOKEN)
    monkeypatch.setenv("OPENALEX_API_KEY", "key-for-tests")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    with ExitStack() as servers:
        yield Reader(request, servers)


@pytest.mark.parametrize("block", list(examples()), ids=str)
def test_the_example_runs(block, reader, database, tmp_path):
    example_files.provide(block.text, tmp_path)
    is_new_user = block.page == manual.README and block.text.startswith("reciproca import scopus")
    if not is_new_user:
        shutil.copytree(database, tmp_path / "reciproca-db")
    getattr(reader, block.language)(block.text)
    for shown in manual.blocks(block.page):
        if shown.language == "text output" and shown.line == block.line + block.text.count("\n") + 3:
            assert _words(shown.text) in _words(reader.printed)


def _words(output):
    """Without numbers with a point, whose last digits depend on the processor, and without the layout."""
    return " ".join(re.sub(r"\d+\.\d+|─", "", output).split())


@pytest.mark.parametrize("line", ["reciproca recommend Nobody", "reciproca stats --colour", "false | true"])
def test_a_broken_example_fails(reader, line):
    with pytest.raises(AssertionError):
        reader.sh(line)
