"""`Backend` in torch, for CUDA."""
