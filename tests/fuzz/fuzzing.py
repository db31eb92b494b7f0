"""What the fuzz tests share. RECIPROCA_FUZZ multiplies their examples, and RECIPROCA_FUZZ_SEED picks others."""

import io
import os
import signal
import tarfile
import tempfile
import zipfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import hypothesis
import py7zr
import xlsxwriter

from reciproca.errors import ReciprocaError
from reciproca.graph_schema.address import open_store
from reciproca.loaders.files import ReadOptions
from reciproca.loaders.reading import read_input
from reciproca.loaders.resolve import resolve

SCALE = int(os.environ.get("RECIPROCA_FUZZ", "1"))
SEED = int(os.environ.get("RECIPROCA_FUZZ_SEED", "0"))
HANG = 60  # seconds of processor time, on inputs that take milliseconds


def examples(count):
    return lambda test: hypothesis.seed(SEED)(hypothesis.settings(max_examples=count * SCALE)(test))


@contextmanager
def without_hanging():
    def stop(*_):
        raise SystemExit("it hangs")

    previous = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, HANG)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)


def facts_of(content):
    """Chunks of facts, or none if the input is refused as it should be."""
    with tempfile.TemporaryDirectory() as folder, without_hanging(), suppress(ReciprocaError):
        (path := Path(folder, "input")).write_bytes(content)
        reports = []
        chunks = list(read_input(path, ReadOptions(), reports))
        for report in reports:
            assert report.rejected().height == sum(problem.count for problem in report.problems if problem.skipped)
        return chunks
    return []


def store_and_resolve(chunks):
    with tempfile.TemporaryDirectory() as folder, closing(open_store(f"{folder}/db", create=True)) as store:
        store.append(chunks)
        with without_hanging():
            snapshot = resolve(store.read()[1])
    assert snapshot.people["id"].is_unique().all()
    assert not snapshot.people["id"].has_nulls()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue().rstrip(b"\0") + bytes(1024)


def seven_zipped(files):
    with py7zr.SevenZipFile(buffer := io.BytesIO(), "w", filters=[{"id": py7zr.FILTER_LZMA2, "preset": 1}]) as archive:
        for name, content in files.items():
            archive.writestr(content, name)
    return buffer.getvalue()


def workbook_parts(rows):
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    with zipfile.ZipFile(buffer) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
