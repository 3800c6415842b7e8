"""The columns that an export adds, which the reader drops again when the file is sent back."""

from collections.abc import Container

ADDED = ("cluster", "cluster_name", "confidence", "fits")


def free_name(name: str, taken: Container[str]) -> str:
    """For a user's column with the name of one of ours, such as `cluster` in a file that was exported before."""
    while name in taken:
        name = f"original_{name}"
    return name
