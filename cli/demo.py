"""`./run demo`: starts a service in a folder of its own, clusters a file through HTTP and prints the clusters."""

import sys
import tempfile
import threading
import time
from pathlib import Path

import httpx

from cli.service import address_of, prepare_server
from cli.settings import Settings


def main(file: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="shoal-demo-") as folder:
        # Nothing comes from the environment, so the demo never writes to a real database.
        server, listener = prepare_server(Settings.model_construct(port=0, data_dir=Path(folder), log_level="warning"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            address = address_of(listener)
            print(f"Clustering {file.name} at {address} ...", flush=True)
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                _print_clusters(client, _train(client, file))
            if sys.stdin.isatty() and sys.stdout.isatty():
                input(f"\nTry {address}/docs or `curl {address}/topics`. Press Enter to stop. ")
        except (KeyboardInterrupt, EOFError):
            print()
        finally:
            server.should_exit = True
            thread.join()


def _train(client: httpx.Client, file: Path) -> str:
    job = client.post("/corpora", files={"file": (file.name, file.read_bytes())}).raise_for_status().json()["job"]
    while job["status"] in ("queued", "running"):
        time.sleep(0.1)
        job = client.get(f"/jobs/{job['id']}").raise_for_status().json()
    if job["error"]:
        raise SystemExit(job["error"]["detail"])
    for warning in job["warnings"]:
        print(warning)
    return str(job["model_id"])


def _print_clusters(client: httpx.Client, model_id: str) -> None:
    print(f"\n{'id':>3}  {'size':>5}  {'name':<32}  words")
    for cluster in client.get("/clusters", params={"model": model_id}).raise_for_status().json()["items"]:
        print(f"{cluster['id']:>3}  {cluster['size']:>5}  {cluster['name']:<32}  {' '.join(cluster['words'][:6])}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
