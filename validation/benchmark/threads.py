"""The gain from a second thread."""

from functools import partial

import numpy as np

import pyrglm
from validation.benchmark.rows import Row
from validation.benchmark.tables import markdown_line, markdown_table
from validation.benchmark.timing import timed

_REPEATS = 3
_CASES = (
    ("cv_glmnet", Row("square", "binomial", 1500, 1000, "AR 0.7")),
    ("cv_glmnet", Row("tall", "poisson", 20_000, 150, "independent")),
    ("cv_grpreg", Row("wide", "gaussian", 400, 3000, "independent")),
    ("glmnet", Row("wide", "gaussian", 200, 200_000, "independent")),
)


def threads_table() -> str:
    lines = []
    for name, row in _CASES:
        x, y = row.data()
        options = {"seed": 1} if name.startswith("cv_") else {}
        if name == "cv_grpreg":
            options["group"] = np.arange(row.p) // 5 + 1
        call = partial(getattr(pyrglm, name), x, y, family=row.family, **options)
        rounds = [[timed(partial(call, n_jobs=k))[0] for k in (1, 2)] for _ in range(_REPEATS)]
        one, two = np.min(rounds, axis=0)
        cells = f"{one * 1e3:.0f}", f"{two * 1e3:.0f}", f"{one / two:.2f}x"
        lines.append(markdown_line(f"`{name}`, {row.name}", *cells))
    return markdown_table(("call", "one thread (ms)", "two threads (ms)", "gain"), lines)
