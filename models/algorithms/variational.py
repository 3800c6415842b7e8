"""The params that `nvtc`, `vae_gmm` and `vade` share."""

from pydantic import Field

from models.algorithms.held_out import HeldOutParams

MOST_STEPS = 1_000_000


class VariationalParams(HeldOutParams):
    dimensions: int = Field(50, ge=2, le=512, description="The length of an embedding.")
    vocabulary: int = Field(5000, ge=10, le=50_000, description="How many of the commonest terms are modelled.")
    dropout: float = Field(0.3, ge=0, le=0.9, description="The share of terms hidden from the encoder in training.")
