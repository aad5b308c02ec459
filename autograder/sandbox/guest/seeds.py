"""Seed every source of randomness that can be seeded, so that a regrade repeats."""

import os
import random
from typing import Any

import numpy as np

# Taken now, because `np.random.seed = 42` is a common slip.
_seed_numpy, _seed_python = np.random.seed, random.Random.seed
_python_generator = random.random.__self__  # type: ignore[attr-defined]
_Generator, _RandomState, _Random = np.random.Generator, np.random.RandomState, random.Random

# `_source` stands in for the system's entropy. `_forks` gives each forked worker another stream.
_source, _forks = _Random(), _Random()
_seed = ""


def _count_fork() -> None:
    _forks.getrandbits(3 * 128)


def _seed_worker() -> None:
    for generator in (_source, _python_generator, _forks):
        _seed_python(generator, _forks.getrandbits(128))


os.register_at_fork(after_in_parent=_count_fork, after_in_child=_seed_worker)


def seed_cell(seed: int, variable: str, namespace: dict[str, Any]) -> None:
    """What Otter does before each cell of an assignment that has a seed."""
    if variable:
        namespace[variable] = seed
    else:
        _seed_numpy(seed)
        _seed_python(_python_generator, seed)


def renew_entropy(place: str) -> None:
    """Restart the stand-in for entropy, so that a cell or case gets the same numbers in any process."""
    _seed_python(_source, f"{_seed}{place}")
    _seed_python(_forks, f"{_seed}{place}:forks")


def reseed(seed: str, namespace: dict[str, Any]) -> None:
    global _seed
    _seed = seed
    renew_entropy("")

    def seed_from_source(self: random.Random, a: Any = None, version: int = 2) -> None:
        _seed_python(self, _source.getrandbits(128) if a is None else a, version)

    # An unseeded generator asks these for entropy when it is made.
    np.random.bit_generator.randbits = _source.getrandbits  # type: ignore[attr-defined]
    _Random.seed = seed_from_source  # type: ignore[method-assign]
    _seed_numpy(_source.getrandbits(32))
    seed_from_source(_python_generator)
    for value in list(namespace.values()):
        if type(value) is _Generator:
            value.bit_generator.state = type(value.bit_generator)().state
        elif type(value) in (_RandomState, _Random):
            value.seed()
