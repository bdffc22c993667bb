"""R's grpreg package."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from reference_r.conversion import from_r, to_r
from reference_r.results import RResult
from reference_r.runtime import defined
from reference_r.session import r_arguments, run

# Pass `**GRPREG_CONVERGED` to run R until it stops moving. `max_iter` is for the whole path.
GRPREG_CONVERGED = MappingProxyType({"eps": 1e-12, "max_iter": 10**6})

_SPELLING = {"x": "X", "return.x": "returnX", "return.y": "returnY", "reml": "REML"}
_AT_TIMES = "function(functions, times) t(sapply(c(functions), function(f) f(times)))"
_NAMED_COLUMNS = "function(x) { colnames(x) <- paste0('V', seq_len(ncol(x))); x }"
# What was drawn is read back from the display list of a device with no file.
_DRAWN = """function(arguments) {
    grDevices::pdf(NULL)
    on.exit(grDevices::dev.off())
    grDevices::dev.control("enable")
    do.call(grpreg::plot_spline, arguments)
    calls <- lapply(grDevices::recordPlot()[[1]], function(item) as.list(item[[2]]))
    drawn <- Filter(function(a) a[[1]]$name == "C_plotXY" && a[[3]] != "n", calls)
    lapply(drawn, function(a) cbind(a[[2]]$x, a[[2]]$y))
}"""


class GrpregResult(RResult):
    """A fit or a cross-validation. `which` counts from 0; positions in R's answers, from 1."""

    def coef(self, **arguments: Any) -> Any:
        """R's `coef(fit, ...)`."""
        return from_r(self._method("stats", "coef", arguments))

    def predict(self, newx: Any = None, **arguments: Any) -> Any:
        """R's `predict(fit, X, ...)`."""
        return from_r(self._method("stats", "predict", {"x": newx, **arguments}))

    def curves(self, newx: Any, times: Any, **arguments: Any) -> Any:
        """The functions that `predict` gives for "survival" or "hazard", as rows by `times`."""
        functions = self._method("stats", "predict", {"x": newx, **arguments})
        return from_r(defined(_AT_TIMES)(functions, to_r(times)))

    def deviance(self) -> Any:
        """R's `fit$deviance`."""
        return from_r(self.r_object.rx2("deviance"))

    def log_lik(self, **arguments: Any) -> Any:
        """R's `logLik(fit, ...)`."""
        return from_r(self._method("stats", "logLik", arguments))

    def residuals(self, **arguments: Any) -> Any:
        """R's `residuals(fit, ...)`."""
        return from_r(self._method("stats", "residuals", arguments))

    def select(self, **arguments: Any) -> RResult:
        """R's `select(fit, ...)`."""
        return RResult(self._method("grpreg", "select", arguments))

    def summary(self) -> RResult:
        """R's `summary(cv)`."""
        return RResult(self._method("base", "summary", {}))

    def auc(self) -> Any:
        """R's `AUC(cv)`."""
        return from_r(self._method("grpreg", "AUC", {}))

    def plot_spline(self, variable: str, **arguments: Any) -> list[Any]:
        """The x and y, as two columns, of each line or set of points that `plot_spline` draws."""
        given = {"fit": self.r_object, "variable": variable, **_spelt(arguments)}
        return from_r(defined(_DRAWN)(to_r(given)))

    def _method(self, package: str, name: str, arguments: Mapping[str, Any]) -> Any:
        return run(package, name, [self.r_object], _spelt(arguments)).value


def grpreg(x: Any, y: Any, group: Any = None, **options: Any) -> GrpregResult:
    """Return R's `grpreg(X, y, group, ...)` for x of shape (n, p), or from `expand_spline`.

    >>> fit = grpreg(x, y, group, penalty="grMCP", **GRPREG_CONVERGED)
    >>> fit.lambda_, fit.beta, fit.select(criterion="AIC").ic
    """
    return _fit("grpreg", x, y, group, options)


def grpsurv(x: Any, y: Any, group: Any = None, **options: Any) -> GrpregResult:
    """Return R's `grpsurv(X, y, group, ...)`, with y from `surv`."""
    return _fit("grpsurv", x, y, group, options)


def gbridge(x: Any, y: Any, group: Any = None, **options: Any) -> GrpregResult:
    """Return R's `gBridge(X, y, group, ...)`."""
    return _fit("gBridge", x, y, group, options)


def cv_grpreg(x: Any, y: Any, group: Any = None, **options: Any) -> GrpregResult:
    """Return R's `cv.grpreg(X, y, group, ...)`."""
    return _fit("cv.grpreg", x, y, group, options)


def cv_grpsurv(x: Any, y: Any, group: Any = None, **options: Any) -> GrpregResult:
    """Return R's `cv.grpsurv(X, y, group, ...)`."""
    return _fit("cv.grpsurv", x, y, group, options)


def expand_spline(x: Any, **options: Any) -> RResult:
    """Return R's `expand_spline(x, ...)`, with the variables named V1, V2, ..."""
    named = defined(_NAMED_COLUMNS)(to_r(x))
    return RResult(*run("grpreg", "expand_spline", [named], r_arguments(options)))


def _fit(function: str, x: Any, y: Any, group: Any, options: dict[str, Any]) -> GrpregResult:
    x = x.r_object if isinstance(x, RResult) else x
    return GrpregResult(*run("grpreg", function, (), _spelt(dict(options, x=x, y=y, group=group))))


def _spelt(arguments: Mapping[str, Any]) -> dict[str, Any]:
    spelt = {_SPELLING.get(name, name): value for name, value in r_arguments(arguments).items()}
    if "which" in spelt:
        spelt["which"] = np.asarray(spelt["which"]) + 1
    return spelt
