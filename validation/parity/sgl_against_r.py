"""sgl and stand_gl against R: live where the package is installed, and otherwise as recorded."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

import pyrglm
from validation.parity.gaps import Case, Gap, close, same
from validation.parity.recordings import FILES, Recording, recorded_cases
from validation.parity.sgl_in_r import PREDICTED_ROWS, PREDICTED_STEP
from validation.parity.sgl_paths import exactness
from validation.parity.tolerances import Tolerance

_TOLERANCES = {
    **dict.fromkeys(("lambdas", "lam_path", "lambda_min"), Tolerance.LAMBDA),
    **dict.fromkeys(("beta", "fit.beta", "intercept"), Tolerance.COEFFICIENTS_R),
    **dict.fromkeys(("x_transform.x_means", "x_transform.x_scale"), Tolerance.FORMULA),
    **dict.fromkeys(("predict", "prevals"), Tolerance.PREDICTION),
    **dict.fromkeys(("lldiff", "ll_sd", "cv_neg_ll", "cv_neg_ll_sd"), Tolerance.CV_CURVE),
}


def cases() -> Iterator[Case]:
    return recorded_cases(FILES, agreement)


def agreement(recording: Recording) -> Iterator[Gap]:
    arguments = recording.arguments
    fit = getattr(pyrglm, recording.function)(**arguments)
    for name, expected in recording.results.items():
        yield _compared(name, fit, expected, arguments)
    if not recording.function.startswith("cv_"):
        yield from exactness(fit, arguments)


def _compared(name: str, fit: Any, expected: Any, arguments: dict[str, Any]) -> Gap:
    ours = attrgetter(name)(fit)
    if name == "predict":
        ours = ours(arguments["x"][PREDICTED_ROWS], lam=PREDICTED_STEP)
    if name == "foldid":
        return same(name, ours, expected)
    if name == "lambdas" and arguments.get("alpha") == 0.5:  # R's root is rough just there
        return close(Tolerance.ROUGH_LAMBDA, name, ours, expected)
    return close(_TOLERANCES[name], name, ours, expected)
