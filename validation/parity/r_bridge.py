"""The bridge to R itself: values cross unchanged, and text is never run."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

import reference_r
from validation.parity.gaps import Case, Gap, same
from validation.parity.glmnet_problems import simulated


def cases() -> Iterator[Case]:
    yield Case("bridge: values cross unchanged", _round_trips)
    yield Case("bridge: control values do not outlive their call", _controls)


def _round_trips() -> Iterator[Gap]:
    matrix = np.arange(12.0).reshape(3, 4) / 7
    for what, value in {
        "C order": matrix,
        "Fortran order": np.asfortranarray(matrix),
        "strided": matrix[:, ::2],
        "sparse": sparse.csr_array(matrix),
        "booleans": matrix > 1,
        "infinities": [-np.inf, np.inf],
        "text that looks like code": ['"); stop("ran', "`a`", "\\"],
        "categories": pd.Categorical(["b", "a", "b"], categories=["b", "a"]),
    }.items():
        yield same(what, reference_r.call("base", "identity", value), value)
    yield same("R sees the same rows", reference_r.call("base", "t", matrix), matrix.T)


def _controls() -> Iterator[Gap]:
    problem = simulated("gaussian", "tall")
    before, cut, after = (
        len(reference_r.glmnet(problem.x, problem.y, **control).lambda_)
        for control in ({}, {"devmax": 0.2, "fdev": 0.01, "lower_limits": 0}, {})
    )
    yield same("devmax shortens the path", cut < before, True)
    yield same("the next path", after, before)
