"""Time the import of a Q&A site, the router's fit, routing, and live events.

    uv run benchmarks/experts_speed.py DUMP

Processor time adds up every thread, and is the figure to trust on a busy machine.
"""

import sys
import tempfile
import time

import numpy as np

from reciproca import Community

BATCH = 1000


def report(label, work, items=(None,)):
    """Print the median time of `work` over the items."""
    times = []
    for item in items:
        wall, processor = time.perf_counter(), time.process_time()
        work(item)
        times.append((time.perf_counter() - wall, time.process_time() - processor))
    print("{:36} {:8.3f} s elapsed {:8.3f} s of processor".format(label, *np.median(times, axis=0)), flush=True)


with tempfile.TemporaryDirectory() as folder, Community(folder) as community:
    report("import", community.import_files, sys.argv[1:])
    report("fit", community.route, ["a first question"])
    batch = community._view().snapshot.questions.tail(BATCH).select("title", "body", "tags", "time")
    report("one question", community.route, batch["title"].tail(50))
    for label, budget in (("no load limit", None), ("with budgets", 5)):
        report(f"{batch.height} questions, {label}", lambda b: community.route_questions(batch, budget=b), [budget])

    user = community.route("a first question")["user_id"][0]
    for label, event in {
        "question": lambda number: community.add_question(f"new{number}", "a live question"),
        "view": lambda number: community.add_reaction(f"new{number}", user, "view"),
        "answer": lambda number: community.add_answer(f"reply{number}", f"new{number}", user),
    }.items():
        report(f"a live {label}, then one question", lambda n, add=event: (add(n), community.route(f"{n}")), range(3))
