"""What a call costs when x is a frame, a sparse matrix, a memory map or a formula."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

import pyrglm
from validation import simulation
from validation.benchmark.tables import markdown_line, markdown_table, milliseconds
from validation.benchmark.timing import SHORT, fastest

_SIZES = ((150, 12), (20_000, 60), (200, 3000))
_DENSITY = 0.1
_FORMS = ("array", "C order", "pandas", "Polars", "CSC", "CSR", "memory map", "formula")


def container_table() -> str:
    with tempfile.TemporaryDirectory() as folder:
        lines = [line for n, p in _SIZES for line in _lines(n, p, Path(folder) / f"{n}.npy")]
    return markdown_table(("time over the array's", "array (ms)", *_FORMS[1:]), lines)


def _lines(n: int, p: int, file: Path) -> list[str]:
    import polars as pl  # only one of the benchmark's environments has it

    rng = np.random.default_rng([n, p])
    thin = simulation.scattered(rng, n, p, _DENSITY)
    x, y = thin.toarray(order="F"), simulation.response(rng, thin, "gaussian")
    np.save(file, x)
    names = [f"v{j}" for j in range(p)]
    frame = pd.DataFrame(x, columns=names)
    matrices = [x, np.ascontiguousarray(x), frame, pl.DataFrame(x, names), thin]
    matrices += [sparse.csr_array(thin), np.load(file, mmap_mode="r")]
    data = frame.assign(y=y)

    def fits(function: Any, **options: Any) -> list[Callable[[], Any]]:
        by_formula = partial(function, "y ~ .", data=data, **options)
        return [*(partial(function, each, y, **options) for each in matrices), by_formula]

    paths = fits(pyrglm.glmnet)
    calls = {
        "`glmnet`": paths,
        "`predict`": [
            partial(path().predict, each)
            for path, each in zip(paths, [*matrices, data], strict=True)
        ],
        "`cv_glmnet`": fits(pyrglm.cv_glmnet, nfolds=5, seed=1),
        "`grpreg`": fits(pyrglm.grpreg),
    }
    return [markdown_line(f"{name}, {n} x {p}", *_cells(row)) for name, row in calls.items()]


def _cells(calls: list[Callable[[], Any]]) -> list[str]:
    for call in calls:
        call()  # loads the compiled code
    on_array, *others = (fastest(call, SHORT)[0] for call in calls)
    return [milliseconds(on_array), *(f"{seconds / on_array:.2f}" for seconds in others)]
