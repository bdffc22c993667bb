"""Fits that cross between R and pyrglm in files, in both directions, and R's data sets.

`python -m validation.parity.r_files` runs every case. The parity report has half of them.
"""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import pyrglm
import reference_r
from pyrglm import families
from pyrglm.interop.counterpart import for_r
from reference_r.conversion import from_r, to_r
from reference_r.runtime import defined
from reference_r.session import r_arguments
from validation.parity.gaps import Case, Gap, case, close, dense, same
from validation.parity.glmnet_family_problems import any_model
from validation.parity.glmnet_problems import Problem
from validation.parity.report import run_cases
from validation.parity.tolerances import Tolerance

_FUNCTIONS = ("glmnet", "cv_glmnet")
_NAMED = ("gaussian", "binomial", "poisson", "multinomial labels", "grouped", "mgaussian", "cox")
_OBJECTS = ("probit", "gamma log", "negative binomial", "tweedie")
_ROWS = (("tall", "defaults"), ("sparse", "weights", "offset"))
_FAMILIES = (
    *(make() for make in (families.gaussian, families.gamma, families.inverse_gaussian)),
    families.quasibinomial("cloglog"),
    families.quasipoisson("sqrt"),
    families.negative_binomial(np.pi),
    families.quasi(families.power(1 / 3), "mu^2"),
    families.gamma(families.links.power_link(-1 / 3)),
)
# As a script would make it: the call in the file names its vectors.
_FITTED = """function(name, arguments) {
    spelt <- function(name, value)
        if (length(value) > 1 && !is.list(value)) as.name(name) else value
    call <- as.call(c(as.name(name), Map(spelt, names(arguments), arguments)))
    suppressWarnings(eval(call, arguments, asNamespace("glmnet")))
}"""
_SHOWN = """function(fit) {
    pdf(NULL)
    on.exit(dev.off())
    suppressWarnings(plot(fit))
    capture.output(print(fit))
}"""
_WRITTEN_OUT = """function(x, y, w) suppressWarnings(glmnet::glmnet(
    x, y, "binomial", w, alpha = 0.5, standardize = F, lower = -0.2, nlambda = 8, thresh = 1e-20,
    penalty.factor = rep(1:2, length.out = ncol(x))))"""
_EXACT = """function(fit, x, y, w) {
    suppressMessages(library(glmnet))
    as.numeric(suppressWarnings(
        coef(fit, s = 0.013, exact = TRUE, x = x, y = y, weights = w, thresh = 1e-20)))
}"""


def cases(every: bool = False) -> Iterator[Case]:
    """Unless `every`, a model's dense, sparse and relaxed fits take turns to be cross-validated."""
    short = {"nlambda": 4, "lambda_min_ratio": 0.1}
    for number, model in enumerate((*_NAMED, "cox start-stop", *_OBJECTS)):
        forms = {row[0]: partial(any_model, model, *row, **short) for row in _ROWS}
        if model in (*_NAMED, "probit"):
            forms["relaxed"] = partial(any_model, model, "tall", **short, relax=True)
        for turn, (form, make) in enumerate(forms.items(), number):
            for function in _FUNCTIONS if every else [_FUNCTIONS[turn % 2]]:
                name = f"files: {function}, {model}, {form}"
                yield case(name, _both_ways, make, function=function)
    yield Case("files: family objects", _family_objects)
    yield Case("files: a fit's call", _calls)
    yield Case("r_data", _data_sets)


def _to_python(value: Any) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        reference_r.call("base", "saveRDS", value, str(path := Path(folder, "fit.rds")))
        return pyrglm.read_r(path)


def _to_r(fit: Any) -> reference_r.RResult:
    with tempfile.TemporaryDirectory() as folder:
        fit.to_rds(path := Path(folder, "fit.rds"))
        return reference_r.model("base", "readRDS", str(path))


def _fitted_in_r(function: str, **arguments: Any) -> reference_r.RResult:
    given = to_r(r_arguments(for_r(**arguments)))
    return reference_r.RResult(defined(_FITTED)(function.replace("_", "."), given))


def _both_ways(problem: Problem, function: str) -> Iterator[Gap]:
    arguments = {"x": problem.x, "y": problem.y, **problem.options}
    arguments.pop("cox_ties", None)  # the default, which glmnet 4.1 has no name for
    if function == "cv_glmnet":
        arguments |= {"foldid": np.arange(problem.x.shape[0]) % 3 + 1, "keep": True}
    ours = None
    if problem.family != families.tweedie(1.5, 0):  # R's own is in a package that is not installed
        theirs = _fitted_in_r(function, **arguments)
        ours = _to_python(theirs.r_object)
        yield from _agreement("read", ours, theirs, problem)
    # A written file is the same for any R. To spare compiling for 4.1, that is sent its own fits.
    if ours is None or not reference_r.package_version("glmnet").startswith("4."):
        ours = getattr(pyrglm, function)(**arguments)
    written = _to_r(ours)
    yield from _agreement("written", ours, written, problem)
    yield same("R prints and plots it", len(defined(_SHOWN)(written.r_object)) > 4, True)
    yield from _agreement("and read again", _to_python(written.r_object), written, problem)


def _agreement(way: str, ours: Any, theirs: Any, problem: Problem) -> Iterator[Gap]:
    is_cv, lambdas = isinstance(ours, pyrglm.CvGlmnetFit), ours.lambda_
    queries: list[dict[str, Any]] = [{}, {"s": (lambdas[1:3] + lambdas[2:4]) / 2}]
    queries += [{"s": "lambda.min"}] * is_cv
    queries += [{"s": lambdas[1:3] * 0.9, "gamma": 0.3}] * (ours.relaxed is not None)
    new = {"newx": problem.x, "newoffset": problem.options.get("offset")}
    for query in queries:
        pair = ours.coef(**query), theirs.coef(**query)
        yield close(Tolerance.TRANSFER, f"{way}: coef", *pair)
        for kind in ("link", "response"):
            pair = (side.predict(**new, **query, type=kind) for side in (ours, theirs))
            yield close(Tolerance.TRANSFER, f"{way}: {kind}", *pair)
    if problem.family in ("binomial", "multinomial"):
        classes, texts = (
            side.predict(**new, s=lambdas[2], type="class") for side in (ours, theirs)
        )
        yield same(f"{way}: class", classes, texts.astype(classes.dtype))
    for field in ("cvm", "cvsd", "nzero", "fit_preval", "foldid") if is_cv else ("df", "nulldev"):
        yield same(f"{way}: {field}", getattr(ours, field), getattr(theirs, field))
    if is_cv:
        yield same(f"{way}: index", np.add(ours.index, 1), theirs.index)


def _family_objects() -> Iterator[Gap]:
    problem = any_model("gamma inverse", "tall")
    mu, ones = np.array([0.2, 0.7]), np.ones(2)
    for family in _FAMILIES:
        y = problem.y / problem.y.max() if family.takes_classes else problem.y
        arguments = {"x": problem.x, "y": y, "family": family, "nlambda": 2}
        read = _to_python(_fitted_in_r("glmnet", **arguments).r_object)
        yield same(f"{family} is read", read.family == family, True)
        written = _to_r(read).r_object.rx2("family")
        eta = family.link.linkfun(mu)
        for name, given, expected in (
            ("linkfun", [mu], eta),
            ("linkinv", [eta], mu),
            ("mu.eta", [eta], family.link.mu_eta(eta)),
            ("variance", [mu], family.variance(mu)),
            ("dev.resids", [ones, mu, ones], family.unit_deviance(ones, mu)),
        ):
            found = from_r(written.rx2(name)(*map(to_r, given)))
            yield close(Tolerance.TRANSFER, f"{family} is written: {name}", found, expected)


def _calls() -> Iterator[Gap]:
    problem = any_model("binomial", "tall", "weights")
    x, y, weights = problem.x, problem.y, problem.options["weights"]
    data = to_r(x), to_r(y), to_r(weights)
    read = _to_python(defined(_WRITTEN_OUT)(*data))
    factors = np.arange(x.shape[1]) % 2 + 1
    kkt = read.verify(x, y, weights=weights, penalty_factor=factors)["kkt"].max()
    yield Gap(Tolerance.VERIFY, "a fit from R meets the conditions of its own call", kkt)
    fit = pyrglm.glmnet(x, y, families.binomial(), weights, alpha=0.5, nlambda=5)
    refitted = from_r(defined(_EXACT)(_to_r(fit).r_object, *data))
    expected = fit.coef(s=0.013, exact=True, x=x, y=y)
    yield close(Tolerance.COEFFICIENTS_R, "R refits from a written call", refitted, expected)


def _data_sets() -> Iterator[Gap]:
    for name, package in (("Boston", "MASS"), ("iris", "datasets"), ("lung", "survival")):
        ours, theirs = pyrglm.r_data(name, package), reference_r.dataset(name, package)
        yield same(f"{name}: columns", ours.columns, theirs.columns)
        yield same(f"{name}: missing values", ours.isna(), theirs.isna())
        yield same(f"{name}: values", ours.dropna(), theirs.dropna())
    yield same("row names", pyrglm.r_data("mtcars").index[0], "Mazda RX4")
    yield same(
        "a factor", isinstance(pyrglm.r_data("iris")["Species"].dtype, pd.CategoricalDtype), True
    )
    yield same("a data set in a file of another name", pyrglm.r_data("state.x77").shape, (50, 8))
    ours, theirs = (
        load("SparseExample", "glmnet") for load in (pyrglm.r_data, reference_r.dataset)
    )
    yield same("a sparse matrix", dense(ours["x"]), dense(theirs["x"]))
    for name, package in (("Bostn", "MASS"), ('Boston"); stop("ran', "MASS"), ("x", "no package")):
        yield same(f"{name} in {package} is refused", _is_refused(name, package), True)


def _is_refused(name: str, package: str) -> bool:
    try:
        pyrglm.r_data(name, package)
    except (ValueError, ModuleNotFoundError) as error:
        return package in str(error)
    return False


if __name__ == "__main__":
    sys.exit(0 if run_cases(list(cases(every=True))) else 1)
