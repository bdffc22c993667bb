"""Calls of SGL, standGL and glinternet with R's results, for machines without those packages.

Usage: python -m validation.parity.recordings records every result afresh from a live install.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import reference_r
from validation.parity import glinternet_in_r, sgl_in_r
from validation.parity.gaps import Case, Gap, case

FOLDER = Path(__file__).with_name("recorded")
FILES = sorted(FOLDER.glob("*.json"))
IN_R = sgl_in_r.IN_R | glinternet_in_r.IN_R


@dataclass(frozen=True)
class Recording:
    function: str  # pyrglm's name for it
    arguments: dict[str, Any]
    version: str  # of the R package
    results: dict[str, Any]

    @classmethod
    def read(cls, file: Path) -> "Recording":
        return cls(**json.loads(file.read_text(), object_hook=_with_arrays))

    @property
    def package(self) -> str:
        return IN_R[self.function][0]

    def live(self) -> "Recording":
        """The same call, made now. A missing package is an error."""
        version = reference_r.package_version(self.package)
        return replace(self, version=version, results=IN_R[self.function][1](**self.arguments))

    def write(self, file: Path) -> None:
        file.write_text(json.dumps(vars(self), default=_rounded, separators=(",", ":")) + "\n")


def recorded_cases(
    files: Iterable[Path], agreement: Callable[[Recording], Iterable[Gap]]
) -> Iterator[Case]:
    """Live where the package is installed."""
    for file in files:
        recording = Recording.read(file)
        name, package = file.stem.replace("_", " "), recording.package
        if reference_r.is_installed(package):
            source = f"{package} {reference_r.package_version(package)}, live"
            yield case(f"{source}: {name}", agreement, recording.live)
        else:
            source = f"{package} {recording.version}, recorded"
            yield case(f"{source}: {name}", agreement, lambda recording=recording: recording)


def _with_arrays(entries: dict[str, Any]) -> dict[str, Any]:
    return {k: np.array(v) if isinstance(v, list) else v for k, v in entries.items()}


def _rounded(values: np.ndarray) -> Any:
    """Twelve digits, so that a change of machine seldom changes a file."""
    if values.dtype.kind == "f":
        values = np.char.mod("%.12g", values).astype(float)
    return values.tolist()


def main() -> None:
    for file in sorted(FOLDER.rglob("*.json")):
        recording = Recording.read(file).live()
        recording.write(file)
        print(f"Recorded {file.stem} from {recording.package} {recording.version}")


if __name__ == "__main__":
    main()
