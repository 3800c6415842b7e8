"""The numba kernels behind `Backend`."""
