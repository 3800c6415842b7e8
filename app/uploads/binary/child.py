"""A process that turns one workbook or Parquet file into pickles on its standard output.

The libraries that read these are native code and size their buffers by what the file claims: one cell far from the
table can make calamine ask for gigabytes, and abort if it gets none. Here that ends this process alone, and the
memory that a sheet takes is given back before its rows are checked.
"""

import importlib
import json
import pickle
import resource
import sys


def main(reader: str, path: str, options: str, most_memory: str) -> None:
    """Writes a dict that describes the table, then lists of its rows."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    module = importlib.import_module(f"app.uploads.binary.{reader}")
    resource.setrlimit(resource.RLIMIT_DATA, (int(most_memory), resource.getrlimit(resource.RLIMIT_DATA)[1]))
    try:
        for part in module.read(path, **json.loads(options)):
            pickle.dump(part, sys.stdout.buffer)
    # A Rust panic is no Exception.
    except BaseException as error:
        sys.exit(f"{type(error).__name__}: {' '.join(str(error).split())}")


if __name__ == "__main__":
    main(*sys.argv[1:])
