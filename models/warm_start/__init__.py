"""Finds the clusters that NVTC starts from."""
