"""Runs for Dask workers to import. They report through files in a folder."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from icu_patterns.errors import InputError
from mining.control import current


@dataclass
class Parcel:
    """Shared data that note each process in which they are unpacked."""

    folder: Path

    def __setstate__(self, state):
        vars(self).update(state)
        with (self.folder / "arrivals").open("a") as arrivals:
            print(os.getpid(), file=arrivals)


def draw(parcel, seed):
    return np.random.default_rng(seed).random()


def held_draw(parcel, seed):
    """Waits until the test writes the file "go"."""
    marker = parcel.folder / f"running {os.getpid()}"
    marker.touch()
    try:
        while not (parcel.folder / "go").exists():
            current().check()
            time.sleep(0.01)
    finally:
        marker.unlink()
    return draw(parcel, seed)


def refuse(parcel, name):
    raise InputError(f"{name} is refused.")
