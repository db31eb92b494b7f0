"""What a batch job costs on one machine and on a cluster of two workers on loopback, once the model is fitted.

uv run python benchmarks/cluster_costs.py recommend --all --db DB
uv run python benchmarks/cluster_costs.py route --questions FILE --db DB
"""

import logging
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
from distributed import Client, LocalCluster

# The command itself, but it also tells the size of what a worker is sent.
COMMAND = """
import sys
from reciproca.cli import main
if "--scheduler" in sys.argv:
    from reciproca.community import cluster
    pack = cluster.packed
    def packed(*parts):
        print(f"  {len(parcel := pack(*parts)) / 1e6:.1f} MB for each worker")
        return parcel
    cluster.packed = packed
main()
"""


def run(label: str, *arguments: str | Path) -> None:
    process = subprocess.Popen([sys.executable, "-c", COMMAND, *arguments, "--overwrite"])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label} failed")
    print(f"{label}: {usage.ru_utime + usage.ru_stime:.1f} CPU s, {usage.ru_maxrss / 2**20:.2f} GB", flush=True)


def cpu_seconds(client: Client) -> tuple[float, float]:
    return time.process_time(), sum(client.run(time.process_time).values())


def main(job: list[str]) -> None:
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.ERROR}
    with tempfile.TemporaryDirectory() as folder:
        alone, shared = Path(folder, "alone.parquet"), Path(folder, "shared.parquet")
        run("fitting if need be", *job, "--output", alone)
        run("one machine", *job, "--output", alone)
        with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
            for label in ("new workers", "warm workers"):
                before = cpu_seconds(client)
                run(f"client of {label}", *job, "--output", shared, "--scheduler", cluster.scheduler_address)
                scheduler, workers = (now - then for now, then in zip(cpu_seconds(client), before, strict=True))
                print(f"  scheduler: {scheduler:.1f} CPU s; workers together: {workers:.1f} CPU s", flush=True)
        print("The same rows:", pl.read_parquet(alone).equals(pl.read_parquet(shared)))


if __name__ == "__main__":
    main(sys.argv[1:])
