"""What makes a fit a model: cluster ids and names over its components, and documents moved by hand."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from models.arrays import Integers


class Part(NamedTuple):
    """Where a component belongs. Components that share a cluster have been merged."""

    cluster: int
    name: str
    is_renamed: bool = False


@dataclass(frozen=True)
class Layer:
    parts: list[Part]
    """One for each component."""
    moves: dict[int, int]
    """Clusters by document position."""

    @classmethod
    def of(cls, parts: Iterable[tuple[int, str, bool]], moves: dict[int, int]) -> Self:
        return cls([Part(*part) for part in parts], moves)

    @cached_property
    def clusters(self) -> dict[int, Part]:
        return {part.cluster: part for part in self.parts}

    def components_of(self, cluster: int) -> tuple[int, ...]:
        return tuple(component for component, part in enumerate(self.parts) if part.cluster == cluster)

    def name_of(self, cluster: int | None) -> str | None:
        return None if cluster is None else self.clusters[cluster].name

    def cluster_of(self, component: int | None, moved_to: int | None) -> int | None:
        return moved_to if moved_to is not None or component is None else self.parts[component].cluster

    def clusters_of(self, positions: Integers, components: Integers) -> Integers:
        """The same for many documents, with -1 for none."""
        clusters = np.array([*(part.cluster for part in self.parts), -1])[components]
        moved = np.flatnonzero(np.isin(positions, list(self.moves)))
        clusters[moved] = [self.moves[position] for position in positions[moved].tolist()]
        return clusters

    def choices(self, ranked: Sequence[Any], moved_to: int | None = None) -> dict[int, float]:
        """Each cluster's probability, the document's own first, from three times a component and its probability."""
        choices: dict[int, float] = {}
        for component, probability in (ranked[0:2], ranked[2:4], ranked[4:6]):
            if component is not None:
                cluster = self.parts[component].cluster
                choices[cluster] = (
                    min(1, round(choices[cluster] + probability, 4)) if cluster in choices else probability
                )
        return choices if moved_to is None else {moved_to: 1.0} | choices | {moved_to: 1.0}

    def renamed(self, cluster: int, name: str) -> Self:
        return self._pointed({cluster}, Part(cluster, name, True))

    def merged(self, clusters: Sequence[int]) -> Self:
        """The first keeps its id, and its name unless only another's is a user's."""
        parts = [self.clusters[cluster] for cluster in clusters]
        named = next((part for part in parts if part.is_renamed), parts[0])
        return self._pointed(set(clusters), named._replace(cluster=clusters[0]))

    def moved(self, components: dict[int, int | None], cluster: int) -> Self:
        """`components` are the documents', by position. One that is moved back where it was is no longer moved."""
        stays = {position for position, own in components.items() if self.cluster_of(own, None) == cluster}
        moves = self.moves | dict.fromkeys(components, cluster)
        return replace(self, moves={position: to for position, to in moves.items() if position not in stays})

    def split(self, cluster: int, names: Sequence[str], unused_id: int, part_of: dict[int, int]) -> Self:
        """Adds a component for each name. The first keeps the cluster's id, and a name that a user gave it.

        `part_of` gives, by position, the new component of each document that was moved to the cluster.
        """
        old, others = self.clusters[cluster], {part.name for part in self.parts if part.cluster != cluster}
        first = old if old.is_renamed else Part(cluster, names[0])
        rest = (Part(number, name) for number, name in enumerate(names[1:], unused_id))
        parts = with_distinct_names([first, *rest], others)
        moves = {at: parts[part_of.get(at, 0)].cluster if to == cluster else to for at, to in self.moves.items()}
        return type(self)([*self._pointed({cluster}, parts[0]).parts, *parts], moves)

    def _pointed(self, clusters: set[int], to: Part) -> Self:
        moves = {position: to.cluster if cluster in clusters else cluster for position, cluster in self.moves.items()}
        return type(self)([to if part.cluster in clusters else part for part in self.parts], moves)


def with_distinct_names(parts: Iterable[Part], taken: Iterable[str]) -> list[Part]:
    """Each part is a cluster of its own. A name that is taken gets the cluster's id."""
    used, distinct = set(taken), []
    for part in parts:
        distinct.append(part._replace(name=f"{part.name} ({part.cluster})") if part.name in used else part)
        used.add(distinct[-1].name)
    return distinct
