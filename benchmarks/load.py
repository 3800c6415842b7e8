"""Clients look up documents without a pause, while 200,000 rows are uploaded and trained on, again and again."""

import argparse
import asyncio
import random
import re
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

from benchmarks.daily import corpus
from benchmarks.service import warm_service
from benchmarks.tickets import as_export, spliced
from tests.harness.service import checked

_READ, _UPLOADED = 20_000, 200_000


def look_up(port: int, corpus_id: str, ids: range, clients: int, seconds: float) -> np.ndarray:
    """For each request its start, its seconds and its status. Bare sockets leave the cores to the service."""
    requests = []

    async def client(draw: random.Random, end: float) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while (start := time.time()) < end:
            writer.write(
                f"GET /clusters/{draw.choice(ids)}?corpus={corpus_id} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
            )
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            requests.append((start, time.time() - start, int(head.split()[1])))
        writer.close()

    async def together() -> None:
        await asyncio.gather(*(client(random.Random(number), time.time() + seconds) for number in range(clients)))

    asyncio.run(together())
    return np.array(requests)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--celery", action="store_true", help="use Postgres, Redis and a Celery worker")
    arguments = parser.parse_args()
    documents = list(spliced(corpus("reddit"), _UPLOADED))
    files, uploads = as_export(documents), []
    with warm_service(arguments.celery) as service, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        corpus_id = service.train(documents[:_READ], k=20, encoder="none")["corpus_id"]
        reading = pool.submit(
            look_up, service.settings["port"], corpus_id, range(_READ), arguments.clients, arguments.seconds
        )
        time.sleep(3)
        while not reading.done():
            start = time.time()
            job = checked(service.http.post("/corpora", files=files, data={"k": 20}))["job"]
            uploads.append((start, time.time()))
            service.succeeded(job)
        starts, seconds, statuses = reading.result().T
    during_upload = np.any([(begin <= starts) & (starts < end) for begin, end in uploads], axis=0)
    print("| while | requests | failed | median ms | p99 ms | longest ms |\n|---|---|---|---|---|---|")
    for name, rows in ("uploading", during_upload), ("training", ~during_upload), ("all", starts > 0):
        figures = " | ".join(f"{1000 * each:.0f}" for each in np.quantile(seconds[rows], [0.5, 0.99, 1]))
        print(f"| {name} | {rows.sum():,} | {np.count_nonzero(statuses[rows] != 200)} | {figures} |")
    print("Uploads took", ", ".join(f"{end - begin:.1f} s" for begin, end in uploads))


if __name__ == "__main__":
    main()
