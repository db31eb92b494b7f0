"""Time importing a file and recommending from it: whole commands with their peak memory, then calls in one process.

uv run python benchmarks/peers_speed.py FILE [MODEL...]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from reciproca import Community

COMMAND = str(Path(sys.executable).with_name("reciproca"))


def run(label: str, *arguments: str) -> None:
    start = time.perf_counter()
    process = subprocess.Popen([COMMAND, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label} failed")
    print(f"{time.perf_counter() - start:7.2f} s  {usage.ru_maxrss / 2**20:4.2f} GB  {label}", flush=True)


def main(file: str, models: list[str]) -> None:
    with tempfile.TemporaryDirectory() as db:
        run("--help", "--help")
        run("import", "import", file, "--db", db)
        for model in models:
            run(
                f"{model}: fit, and lists for all",
                "recommend",
                "--all",
                "--model",
                model,
                "--format",
                "csv",
                "--db",
                db,
            )
        with Community(db) as community:
            people = community.recommend_all(1, "popularity")["researcher_id"].sample(201, seed=0)
            for model in models:
                run(f"{model}: one person afterwards", "recommend", people[0], "--model", model, "--db", db)
                seconds = []
                for person in people:
                    start = time.perf_counter()
                    community.recommend(person, model=model)
                    seconds.append(time.perf_counter() - start)
                median, worst = 1000 * np.percentile(seconds[1:], [50, 99])
                print(f"{median:7.2f} ms (p99 {worst:.1f})  {model}: one person, in the process")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:] or ["learned"])
