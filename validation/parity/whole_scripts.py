"""Each pair of scripts in examples/from_r prints the same lines in R and in Python."""

import io
import runpy
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import reference_r
from reference_r.runtime import defined
from validation.parity.gaps import Case, Gap, same

_FOLDER = Path(__file__).parents[2] / "examples" / "from_r"
_SCRIPTS = ("ridge_and_lasso", "classification", "simulation")
_RUN = "function(file) capture.output(suppressMessages(sys.source(file, new.env())))"


def cases() -> Iterator[Case]:
    for name in _SCRIPTS + ("hitters",) * reference_r.is_installed("ISLR"):
        yield Case(f"whole script: {name}", partial(_compare, name))


def _compare(name: str) -> Iterator[Gap]:
    expected = list(defined(_RUN)(str(_FOLDER / f"{name}.R")))
    with redirect_stdout(io.StringIO()) as printed:
        runpy.run_path(str(_FOLDER / f"{name}.py"))
    yield same("R prints results", len(expected) > 5, True)
    yield same("printed lines", printed.getvalue().splitlines(), expected)
