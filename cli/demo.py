"""`./run demo`: clusters a file as `shoal cluster` does, then leaves its service up to be tried."""

import sys
from contextlib import suppress
from pathlib import Path

from cli.cluster_run import Order, cluster_file, show
from cli.private_service import private_service
from cli.terminal import Terminal
from shoal_client import Shoal, ShoalError


def main(file: Path) -> None:
    terminal = Terminal()
    with suppress(KeyboardInterrupt, EOFError), private_service(key=None) as address, Shoal(address) as shoal:
        print(f"Clustering {file.name} at {address} ...", flush=True)
        try:
            with terminal.progress() as step:
                result = cluster_file(shoal, Order(file), terminal, step)
        except ShoalError as error:
            raise SystemExit(str(error)) from None
        show(result, terminal)
        if sys.stdin.isatty() and sys.stdout.isatty():
            input(f"\nOpen {address} to explore them, or {address}/docs for the API. Press Enter to stop. ")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
