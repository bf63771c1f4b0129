"""Dataclasses of arrays, kept as one plain `.npy` file a field."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np


@dataclass(frozen=True)
class ArrayFolder:
    @classmethod
    def load(cls, folder: Path) -> Self:
        """Map the files, so that a short run reads only the pages that it uses."""
        return cls(*(np.asarray(np.load(folder / f"{part.name}.npy", mmap_mode="r")) for part in fields(cls)))

    def save(self, folder: Path) -> None:
        for part in fields(self):
            np.save(folder / f"{part.name}.npy", getattr(self, part.name))
