"""Nearest vectors by comparing with each one, where chromadb is not installed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


class ExactCollection:
    """In memory. It has the methods of a Chroma collection that `VectorIndex` searches with."""

    def __init__(self) -> None:
        self._vectors: dict[str, NDArray[np.float32]] = {}
        self._matrix: NDArray[np.float32] | None = None

    def upsert(self, ids: Sequence[str], vectors: NDArray[np.float32]) -> None:
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        self._vectors.update(zip(ids, vectors / np.where(lengths, lengths, 1), strict=True))
        self._matrix = None

    def query(
        self, vectors: Sequence[NDArray[np.float32]], n_results: int, include: object = None
    ) -> dict[str, list[list[Any]]]:
        """For each unit vector, the closest ids and their cosine distances."""
        if self._matrix is None:
            self._matrix = np.array(list(self._vectors.values()))
        ids, distances = list(self._vectors), 1 - np.array(vectors) @ self._matrix.T
        closest = np.argsort(distances, axis=1)[:, :n_results]
        return {
            "ids": [[ids[index] for index in row] for row in closest],
            "distances": np.take_along_axis(distances, closest, axis=1).tolist(),
        }
