"""The command line in a process that is about to meet a fault.

Victims are forked from a process that has imported this module. It runs nothing in polars or numba, whose
threads would not survive the fork.
"""

import ctypes
import importlib
import os
import pkgutil
import resource
import signal
import sys
import tempfile
from contextlib import suppress
from functools import wraps

from numba.core.registry import cpu_target

import reciproca
from reciproca.cli import main
from reciproca.community.cache import Cache
from reciproca.community.database import View
from reciproca.community.importing import Importing
from reciproca.graph_schema.cypher import on_ladybug
from reciproca.graph_schema.embedded import EmbeddedStore
from reciproca.graph_schema.neo4j.mirror import Mirror
from reciproca.graph_schema.neo4j.store import Neo4jStore

# Where a kill can be aimed. Where they nest, the inner one counts.
PHASES = {
    "elsewhere": [],
    "importing": [(Importing, "import_files")],
    "fitting": [(View, "fitted")],
    "opening": [(EmbeddedStore, "__init__"), (Neo4jStore, "__init__")],
    "writing the record": [(EmbeddedStore, "commit"), (Neo4jStore, "commit")],
    "writing the graph": [(Mirror, "publish"), (on_ladybug, "build")],
    "writing the cache": [(Cache, "save")],
}

for module in pkgutil.walk_packages(reciproca.__path__, "reciproca."):
    if not any(slow in module.name for slow in ("published", "studies", "plots", "cluster", "__main__")):
        with suppress(ImportError):
            importlib.import_module(module.name)
cpu_target.target_context.refresh()


def run(arguments, environment, output, gauge, kill=None, largest_file=None, barrier=None):
    """`gauge` is shared: the steps taken in each phase, then the present phase. `kill` is (phase, step, delay)."""
    os.setpgrp()
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = environment["TMPDIR"]  # or a full one would be passed over
    for descriptor in (1, 2):
        os.dup2(output.fileno(), descriptor)
    sys.stdout = os.fdopen(1, "w", closefd=False)
    if largest_file is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    for number, places in enumerate(PHASES.values() if kill else []):
        for owner, name in places:
            setattr(owner, name, _counted(getattr(owner, name), number, gauge, kill))
    if barrier is not None:
        barrier.wait()
    main(arguments)


def _counted(function, phase, gauge, kill):
    """A step is a call of one of the product's functions, so a seed finds the same place however busy the machine."""

    def step(frame, event, argument):
        if frame.f_code.co_filename.startswith(reciproca.__path__[0]):
            if kill[:2] == (phase, gauge[phase]):
                _kill_after(kill[2])
            gauge[phase] += 1

    @wraps(function)
    def counted(*arguments, **options):
        outer, gauge[-1] = (gauge[-1], sys.gettrace()), phase
        sys.settrace(step)
        try:
            return function(*arguments, **options)
        finally:
            gauge[-1] = outer[0]
            sys.settrace(outer[1])

    return counted


def _kill_after(nanoseconds):
    """The kernel sends the SIGKILL, so it can also land inside SQLite or half-way through a message."""
    libc, timer, monotonic_clock = ctypes.CDLL(None), ctypes.c_void_p(), 1
    event = (ctypes.c_int * 16)(0, 0, signal.SIGKILL)  # struct sigevent
    assert libc.timer_create(monotonic_clock, event, ctypes.byref(timer)) == 0
    assert libc.timer_settime(timer, 0, (ctypes.c_long * 4)(0, 0, 0, nanoseconds), None) == 0
