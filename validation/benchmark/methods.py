"""The methods of results, and the functions that score or prepare data, against R's."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

import pyrglm
import reference_r
from reference_r.conversion import frame_to_r, to_r
from reference_r.session import Outcome, run
from validation import simulation
from validation.benchmark.tables import markdown_line, markdown_table, milliseconds, summary
from validation.benchmark.timing import SHORT, fastest, fastest_in_r

SIZES = ((150, 12), (5000, 120))
_NEW_ROWS = 50  # that get a survival curve
_CROSSED = 30  # the most variables in a formula of all pairs


class Pair(NamedTuple):
    name: str
    ours: Callable[[], Any]
    theirs: Callable[[], Outcome]


Pairs = Callable[[int, int, Path], Iterator[Pair]]


def _in_r(function: str, *positional: Any, **named: Any) -> Callable[[], Outcome]:
    """A call of "package::name", whose arguments are converted beforehand."""
    package, name = function.split("::")
    converted = {key: to_r(value) for key, value in named.items()}
    return partial(run, package, name, [*map(to_r, positional)], converted)


def _alike(name: str, ours: Any, theirs: str, fit: Any, *positional: Any, **named: Any) -> Pair:
    """A method that takes the same arguments as R's function does after the fit."""
    return Pair(name, partial(ours, *positional, **named), _in_r(theirs, fit, *positional, **named))


def _drawn(n: int, p: int) -> tuple[np.random.Generator, np.ndarray]:
    rng = np.random.default_rng([n, p])
    return rng, np.asfortranarray(simulation.autoregressive(rng, n, p))


def glmnet_pairs(n: int, p: int, folder: Path) -> Iterator[Pair]:
    yield from _classifier(n, p, folder)
    yield from _survival(n, p)
    yield from _preparation(n, p)


def _classifier(n: int, p: int, folder: Path) -> Iterator[Pair]:
    rng, x = _drawn(n, p)
    y = simulation.response(rng, x, "binomial")
    fit = pyrglm.glmnet(x, y, "binomial")
    in_r, s = reference_r.glmnet(x, y, family="binomial").r_object, fit.lambda_[20]
    thin = sparse.csc_array(x * (rng.random(x.shape) < 0.05))
    yield _alike("`coef`, the path", fit.coef, "stats::coef", in_r)
    yield _alike("`coef`, one lambda", fit.coef, "stats::coef", in_r, s=s)
    for name, newx, options in (
        ("the path", x, {}),
        ("the path's probabilities", x, {"type": "response"}),
        ("one lambda", x, {"s": s}),
        ("one lambda, one row", x[:1], {"s": s}),
        ("one lambda, sparse x", thin, {"s": s}),
    ):
        yield _alike(f"`predict`, {name}", fit.predict, "stats::predict", in_r, newx, **options)
    for name, options in (("assess", {}), ("roc", {"s": s}), ("confusion", {"s": s})):
        ours = partial(getattr(pyrglm, f"{name}_glmnet"), fit)
        yield _alike(f"`{name}_glmnet`", ours, f"glmnet::{name}.glmnet", in_r, x, y, **options)
    file, rds = folder / "fit.pyrglm", str(folder / "fit.rds")
    bare = _in_r("base::[[<-", in_r, "call", None)().value  # the call holds the data
    yield Pair("`save`", partial(fit.save, file), _in_r("base::saveRDS", bare, rds))
    yield Pair("`load`", partial(pyrglm.load, file), _in_r("base::readRDS", rds))


def _survival(n: int, p: int) -> Iterator[Pair]:
    rng, x = _drawn(n, p)
    for kind, late_entry in (("right-censored", False), ("start-stop", True)):
        y = simulation.survival(rng, x, late_entry=late_entry)
        y_in_r = reference_r.surv(*[y.start] * late_entry, y.time, y.event)
        fit = pyrglm.glmnet(x, y, "cox")
        in_r = reference_r.glmnet(x, y_in_r, family="cox", lambda_=fit.lambda_[:21]).r_object
        s, newx = fit.lambda_[20], x[:_NEW_ROWS]
        eta = fit.predict(x, s)
        for ours, theirs in (("cindex", "Cindex"), ("coxnet_deviance", "coxnet.deviance")):
            call = partial(getattr(pyrglm, ours), eta, y)
            yield Pair(f"`{ours}`, {kind}", call, _in_r(f"glmnet::{theirs}", eta, y_in_r))
        yield Pair(
            f"`survfit`, {kind}",
            partial(fit.survfit, s, x, y, newx),
            _in_r("survival::survfit", in_r, s=s, x=x, y=y_in_r, newx=newx),
        )


def _preparation(n: int, p: int) -> Iterator[Pair]:
    """One variable in four is a factor of five levels."""
    frame = pd.DataFrame(_drawn(n, p)[1]).add_prefix("v")
    for name in frame.columns[::4]:
        frame[name] = pd.qcut(frame[name], 5, labels=[*"abcde"])
    holed = frame.mask(np.random.default_rng(n).random(frame.shape) < 0.02)
    yield Pair("`make_x`", partial(pyrglm.make_x, frame), _in_r("glmnet::makeX", frame_to_r(frame)))
    yield Pair(
        "`make_x`, imputing",
        partial(pyrglm.make_x, holed, na_impute=True),
        _in_r("glmnet::makeX", frame_to_r(holed), **{"na.impute": True}),
    )
    for formula, data in (
        ("~ .", frame),
        ("~ .^2", frame.iloc[:, :_CROSSED]),
        ("~ v0 * poly(v1, 3) + log(abs(v2))", frame),
    ):
        yield Pair(
            f"`model_matrix`, `{formula}`",
            partial(pyrglm.model_matrix, formula, data),
            _in_r(
                "stats::model.matrix", _in_r("stats::as.formula", formula)().value, frame_to_r(data)
            ),
        )


def grpreg_pairs(n: int, p: int, _: Path) -> Iterator[Pair]:
    rng, x = _drawn(n, p)
    y, group = simulation.response(rng, x, "binomial"), 1 + np.arange(p) // 3
    cv = pyrglm.cv_grpreg(x, y, group, family="binomial", nfolds=3, seed=1, nlambda=30)
    cv_in_r = reference_r.cv_grpreg(x, y, group, family="binomial", nfolds=3, nlambda=30)
    fit, in_r, at = cv.fit, cv_in_r.fit.r_object, {"lambda": cv.lambda_[10]}
    yield _alike("`coef`, the path", fit.coef, "stats::coef", in_r)
    yield _alike("`predict`, the path", fit.predict, "stats::predict", in_r, x)
    yield Pair(
        "`predict`, one lambda",
        partial(fit.predict, x, lambda_=at["lambda"]),
        _in_r("stats::predict", in_r, x, **at),
    )
    yield _alike("`predict`, groups", fit.predict, "stats::predict", in_r, type="groups")
    yield _alike("`residuals`", fit.residuals, "stats::residuals", in_r)
    yield _alike("`log_lik`", fit.log_lik, "stats::logLik", in_r)
    yield _alike("`select`", fit.select, "grpreg::select", in_r)
    yield _alike("`summary`", cv.summary, "base::summary", cv_in_r.r_object)
    named = _in_r("base::colnames<-", x, [f"V{j}" for j in range(p)])().value
    spline = _in_r("grpreg::expand_spline", named)
    yield Pair("`expand_spline`", partial(pyrglm.expand_spline, x), spline)
    times = simulation.survival(rng, x)
    cox = pyrglm.grpsurv(x, times, group, nlambda=30)
    cox_in_r = reference_r.grpsurv(x, reference_r.surv(times.time, times.event), group, nlambda=30)
    for kind in ("survival", "median"):
        newx, s = x[:_NEW_ROWS], cox.lambda_[10]
        yield Pair(
            f"`predict`, {kind}",
            partial(cox.predict, newx, kind, s),
            _in_r("stats::predict", cox_in_r.r_object, newx, kind, **{"lambda": s}),
        )


def method_tables(pairs: Pairs) -> str:
    cells: dict[str, list[str]] = {}
    ratios: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for n, p in SIZES:
            for pair in pairs(n, p, Path(folder)):
                pair.ours()  # loads the compiled code
                ours = fastest(pair.ours, SHORT)[0]
                theirs = fastest_in_r(pair.theirs, SHORT)[0]
                figures = milliseconds(ours), milliseconds(theirs), f"{theirs / ours:.1f}x"
                cells.setdefault(pair.name, []).extend(figures)
                ratios.setdefault(f"R, {n} x {p}", []).append(theirs / ours)
    titles = [each for n, p in SIZES for each in (f"pyrglm, {n} x {p}", "R", "against R")]
    lines = (markdown_line(name, *row) for name, row in cells.items())
    return f"{summary(ratios)}\n\n{markdown_table(('call', *titles), lines)}"
