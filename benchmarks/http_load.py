"""Peer lists a second through `reciproca serve`, at rest, while contacts are written, and during a refit.

    python benchmarks/http_load.py DB [--rate 500] [--seconds 20] [--members]

It works on a copy of the folder DB. Requests are due at a fixed rate, and latency counts from when each was due,
so a stall shows in full. `--rate 0` sends as fast as answers come. The clients share the machine with the server.
"""

import argparse
import asyncio
import json
import os
import random
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

import numpy as np

from reciproca import Community

CONNECTIONS = 40
WRITES_PER_SECOND = 5
MEMBERS = 5000
TOKEN = secrets.token_hex(16)


class Connection:
    """As little HTTP as will do, to leave the cores to the server."""

    async def open(self, port):
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", port)
        return self

    async def call(self, method, path, body=None, token=TOKEN):
        content = b"" if body is None else json.dumps(body).encode()
        head = f"{method} /api{path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
        self.writer.write(
            f"{head}Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n".encode() + content
        )
        headers = await self.reader.readuntil(b"\r\n\r\n")
        return int(headers[9:12]), await self.reader.readexactly(int(re.search(rb"Length: (\d+)", headers)[1]))


async def server_cpu_seconds(port):
    _, metrics = await (await Connection().open(port)).call("GET", "/metrics")
    return float(re.search(rb"\nprocess_cpu_seconds_total (\S+)", metrics)[1])


async def measure(name, port, tokens, rate, is_over, written=None):
    cpu = await server_cpu_seconds(port)
    people, latencies, errors, begun, sent = list(tokens), [], [], time.perf_counter(), 0

    async def read():
        nonlocal sent
        connection = await Connection().open(port)
        while not is_over(time.perf_counter() - begun):
            sent += 1
            due, who = begun + sent / rate if rate else time.perf_counter(), random.choice(people)
            await asyncio.sleep(due - time.perf_counter())
            status, body = await connection.call("GET", f"/researchers/{quote(who)}/peers", token=tokens[who])
            latencies.append(time.perf_counter() - due)
            if status != 200 or body.count(b'"rank"') != 10:
                errors.append(status)

    async def write():
        connection = await Connection().open(port)
        while written is not None and not is_over(time.perf_counter() - begun):
            who, pause = random.choice(people), asyncio.create_task(asyncio.sleep(1 / WRITES_PER_SECOND))
            path = f"/researchers/{quote(who)}"
            peer = json.loads((await connection.call("GET", f"{path}/peers"))[1])["peers"][0]["peer_id"]
            status, _ = await connection.call("POST", f"{path}/contacts", {"peer": peer}, tokens[who])
            written.append((who, peer))
            following = json.loads((await connection.call("GET", f"{path}/peers"))[1])["peers"]
            if status != 200 or peer in [row["peer_id"] for row in following]:
                errors.append("write")
            await pause

    await asyncio.gather(write(), *(read() for _ in range(CONNECTIONS)))
    seconds = time.perf_counter() - begun
    cpu = (await server_cpu_seconds(port) - cpu) / len(latencies) * 1000
    median, p99, worst = np.percentile(latencies, [50, 99, 100]) * 1000
    print(
        f"{name:<22} {seconds:4.0f} s {len(latencies) / seconds:6.0f} lists/s  p50 {median:5.1f} ms  "
        f"p99 {p99:5.1f} ms  worst {worst:4.0f} ms  errors {len(errors)}  server CPU {cpu:.2f} ms/list",
        flush=True,
    )


async def refit(port, patience):
    connection, begun = await Connection().open(port), time.perf_counter()
    job = json.loads((await connection.call("POST", "/refits"))[1])
    while job["state"] not in ("done", "failed") and time.perf_counter() - begun < patience:
        await asyncio.sleep(1)
        job = json.loads((await connection.call("GET", f"/jobs/{job['id']}"))[1])
    return job["state"]


async def run(port, tokens, rate, seconds, patience):
    written, connection = [], await Connection().open(port)
    while json.loads((await connection.call("GET", "/stats"))[1])["refitting"]:  # everyone's list is still being made
        await asyncio.sleep(1)
    await measure("as fast as possible", port, tokens, 0, lambda spent: spent > seconds / 2)
    await measure("at rest", port, tokens, rate, lambda spent: spent > seconds / 2)
    await measure("with writes", port, tokens, rate, lambda spent: spent > seconds, written)
    refitting = asyncio.create_task(refit(port, patience))
    await measure("with writes and refit", port, tokens, rate, lambda spent: refitting.done(), written)
    print(f"The refit is {refitting.result()}. The machine's load average is {os.getloadavg()[0]:.1f}.")
    return written


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("db")
    parser.add_argument("--rate", type=float, default=500)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--refit-seconds", type=float, default=120, help="how long to wait for the refit")
    parser.add_argument("--members", action="store_true", help=f"ask as {MEMBERS} members, each with their own link")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Community(shutil.copytree(given.db, Path(folder, "db"))) as community:
        people = community._view().snapshot.people.remove("opted_out")["id"]
        tokens, before = dict.fromkeys(people, TOKEN), community.stats()["contacts"]
        if given.members:
            chosen = people.sample(min(MEMBERS, len(people)), seed=0)
            tokens = dict(community.issue_links(*chosen).select("id", "token").iter_rows())
        command = [Path(sys.executable).with_name("reciproca"), "serve", "--port", "0", "--db", Path(folder, "db")]
        with subprocess.Popen(command, stderr=subprocess.PIPE, env=os.environ | {"RECIPROCA_TOKEN": TOKEN}) as server:
            try:
                port = next(int(found[1]) for line in server.stderr if (found := re.search(rb"\.1:(\d+)", line)))
                written = asyncio.run(run(port, tokens, given.rate, given.seconds, given.refit_seconds))
            finally:
                server.terminate()
        stored = community.stats()["contacts"] - before
        print(f"{len(written)} contacts were acknowledged, and {stored} are stored.")


if __name__ == "__main__":
    main()
