"""Whether there is a GPU, and what running out of its memory looks like. Importing this does not import torch."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

# The allocators of the CPU and of CUDA, the CUDA runtime, cuBLAS and cuDNN.
_LACK_OF_MEMORY = "allocate memory", "out of memory", "ALLOC_FAILED", "ALLOCATION_FAILED"


def has_cuda() -> bool:
    """Torch takes seconds to import, so it is only asked where NVIDIA's driver is installed."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()


@contextmanager
def torch_memory() -> Iterator[None]:
    """Raises MemoryError where torch runs out."""
    import torch

    try:
        yield
    except RuntimeError as error:
        if isinstance(error, torch.OutOfMemoryError) or any(sign in str(error) for sign in _LACK_OF_MEMORY):
            raise MemoryError from error
        raise
