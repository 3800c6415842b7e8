"""Checks of the GPU path. Torch's meta device has shapes but no values, so it stands in for a GPU's separate memory."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from unittest.mock import patch

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA device")
CUDA = pytest.param("cuda", marks=needs_cuda)


class _SeparateMemory(TorchDispatchMode):
    """Counts the copies between host and device, and refuses any other operation on tensors of both.

    One whose shape depends on values, such as `nonzero`, fails on the meta device by itself.
    """

    def __init__(self) -> None:
        super().__init__()
        self.copies, self._values = 0, torch.Generator().manual_seed(0)

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        given = [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
        on_device = any(each.is_meta for each in given)
        if operation is torch.ops.aten._to_copy.default and kwargs.get("device", args[0].device) != args[0].device:
            self.copies += 1
            if on_device:
                return torch.rand(args[0].shape, generator=self._values).to(args[0].dtype)
        elif operation is torch.ops.aten._local_scalar_dense.default and on_device:
            self.copies += 1
            return 1.0
        else:
            assert not (on_device and any(each.is_cpu and each.dim() for each in given)), f"{operation} mixes devices"
        return operation(*args, **kwargs)


@contextmanager
def counted_waits(device: str) -> Iterator[Callable[[], int]]:
    """Tells how often the host has waited for the device so far. What comes back from "meta" is random."""
    if device == "meta":
        # Neither autocast nor the fused optimiser knows this device.
        no_autocast = patch("torch.autocast", lambda *_: nullcontext())
        with no_autocast, patch("torch.optim.adam._device_dtype_check_for_fused"), _SeparateMemory() as memory:
            yield lambda: memory.copies
        return
    torch.cuda.set_sync_debug_mode("warn")
    try:
        with warnings.catch_warnings(record=True, action="always") as caught:
            yield lambda: sum("called a synchronizing" in str(each.message) for each in caught)
    finally:
        torch.cuda.set_sync_debug_mode("default")
