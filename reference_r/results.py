"""A fitted R model, seen from Python."""

from dataclasses import dataclass
from typing import Any

from reference_r.conversion import from_r, r_name
from reference_r.requests import Request
from reference_r.runtime import defined
from reference_r.session import call, r_arguments, run

# The stored call holds the data itself, which would be printed in full.
_PRINTED = "function(fit) { fit$call <- NULL; capture.output(print(fit)) }"
_REPEATED = """function(fit, budget, most) {
    times <- numeric()
    while (sum(times) < budget && length(times) < most) {
        start <- Sys.time()
        eval(fit$call)
        end <- Sys.time()
        times <- c(times, as.numeric(end) - as.numeric(start))
    }
    min(times, Inf)
}"""


@dataclass(frozen=True)
class RResult:
    """An R list with a class, whose positions count from 1.

    `fit.dev_ratio` is `fit$dev.ratio`, and `cv.ll_sd` is `cv$llSD`.
    """

    r_object: Any
    warnings: tuple[str, ...] = ()
    seconds: float = 0.0  # spent inside R, without the conversion of arguments
    requests: tuple[Request, ...] = ()  # the calls that made it

    def __getattr__(self, name: str) -> Any:
        names = () if name.startswith("_") else self.r_object.names
        matches = [each for each in names if _letters(each) == _letters(r_name(name))]
        if not matches:
            raise AttributeError(f"R's result has no field {r_name(name)!r}")
        field = self.r_object.rx2(r_name(name) if r_name(name) in matches else matches[0])
        is_model = {"call", "beta"} & set(getattr(field, "names", None) or ())
        return type(self)(field) if is_model else from_r(field)

    def coef(self, **arguments: Any) -> Any:
        """R's `coef(fit, ...)`."""
        return call("stats", "coef", self.r_object, **arguments)

    def predict(self, newx: Any = None, **arguments: Any) -> Any:
        """R's `predict(fit, newx, ...)`."""
        return call("stats", "predict", self.r_object, newx=newx, **arguments)

    def deviance(self) -> Any:
        """R's `deviance(fit)`."""
        return call("stats", "deviance", self.r_object)

    def least_seconds(self, budget: float, most_calls: int) -> float:
        """The call's least time, repeated in a loop inside R until either limit is reached."""
        again = defined(_REPEATED)(self.r_object, budget - self.seconds, most_calls - 1)
        return min(self.seconds, again[0])

    def __str__(self) -> str:
        return "\n".join(defined(_PRINTED)(self.r_object))


def model(package: str, name: str, /, *positional: Any, **named: Any) -> RResult:
    """Return the model that `package::name(...)` fits, left in R.

    >>> model("lars", "lars", x, y).coef(s=4, mode="lambda")
    """
    return RResult(*run(package, name, positional, r_arguments(named)))


def _letters(name: str) -> str:
    return name.replace(".", "").lower()
