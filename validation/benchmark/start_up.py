"""The time from starting a new process to having a first fit."""

import os
import subprocess
import sys
import tempfile
from functools import partial

from validation.benchmark.timing import timed

_PYTHON = """
import numpy as np, pyrglm
rng = np.random.default_rng(1)
x = rng.normal(size=(100, 20))
pyrglm.glmnet(x, x[:, 0] + rng.normal(size=100))
"""
_R = "library(glmnet); x <- matrix(rnorm(2000), 100); fit <- glmnet(x, x[, 1] + rnorm(100))"
_REPEATS = 5


def start_up_seconds() -> dict[str, float]:
    with tempfile.TemporaryDirectory() as cache:
        # Python keeps its bytecode too, as it does in an installed package.
        caches = {"NUMBA_CACHE_DIR": cache, "PYTHONPYCACHEPREFIX": cache}
        environment = os.environ | caches | {"PYTHONDONTWRITEBYTECODE": ""}
        run = partial(subprocess.run, check=True, capture_output=True, env=environment)
        python, r = (
            partial(run, [sys.executable, "-c", _PYTHON]),
            partial(run, ["Rscript", "-e", _R]),
        )
        return {
            "pyrglm, the first fit ever (it compiles)": timed(python)[0],
            "pyrglm, import and fit": min(timed(python)[0] for _ in range(_REPEATS)),
            "Rscript, load glmnet and fit": min(timed(r)[0] for _ in range(_REPEATS)),
        }
