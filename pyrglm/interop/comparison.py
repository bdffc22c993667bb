"""`compare_with_r`: a fit beside R's, at R's default accuracy and at convergence."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

import reference_r
from pyrglm.arrays import Floats
from pyrglm.inputs.large import as_blocks
from pyrglm.inputs.matrices import in_memory
from pyrglm.interop.counterpart import Counterpart, Path
from pyrglm.interop.counterparts import COUNTERPARTS
from pyrglm.results.frozen import FrozenArrays, FrozenDict
from pyrglm.results.tables import Summary
from reference_r.session import require_package

if TYPE_CHECKING:
    import pandas as pd

_RUNS = ("default R", "converged R")
_EQUAL = 1e-10  # objectives this close, relatively, differ by less than `kkt_tol` allows
_TITLES = {
    "lambdas": "Length of R's path",
    "lambda_gap": "Gap in lambda",
    "coefficient_gap": "Gap in coefficients",
    "cv_gap": "Gap in the CV curve",
    "lambda_min": "R's lambda.min",
    "kkt": "R's distance from optimal",
    "objective_gap": "R's objective less pyrglm's",
    "lower": "Lower objective",
}


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(FrozenArrays):
    """The result of `compare_with_r`.

    Attributes
    ----------
    code : str
        The calls that R ran, as R prints them.
    table : DataFrame
        The rows are "default R" and "converged R". Of its columns, `lambdas` is the length of
        R's path. `lambda_gap`, `coefficient_gap` and `cv_gap` are the largest differences, over
        pyrglm's largest value. `lambda_min` is R's choice, and `kkt` is `verify`'s worst figure
        for R's solutions. `objective_gap` is R's objective less pyrglm's, relatively, where they
        differ most, and `lower` is "pyrglm", "R" or "equal". A model has those that apply to it.
    notes : tuple of str
        What was changed to suit R, and R's warnings.
    """

    heading: str
    code: str
    columns: FrozenDict
    notes: tuple[str, ...]

    @property
    def table(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(dict(self.columns), index=list(_RUNS))

    def __repr__(self) -> str:
        return self._summary().text()

    def _summary(self) -> Summary:
        cells = {
            run: [_cell(name, values[k]) for name, values in self.columns.items()]
            for k, run in enumerate(_RUNS)
        }
        rows = [_TITLES[name] for name in self.columns]
        return Summary([self.code, self.heading], rows, cells, list(self.notes))


def _cell(name: str, value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:.6g}" if name == "lambda_min" else f"{value:.1e}"


def compare(fit: Any, x: Any, y: Any, data: Mapping[str, Any]) -> Comparison:
    describe = next(
        (COUNTERPARTS[kind] for kind in type(fit).__mro__ if kind in COUNTERPARTS), None
    )
    if describe is None:
        raise TypeError(f"No R package makes a {type(fit).__name__}, so there is none to compare.")
    if (blocks := as_blocks(x, "x")) is not None:
        x = in_memory(blocks, "R")
    counterpart = describe(fit, x, y, **data)
    ours, package = counterpart.ours, counterpart.package
    judged = counterpart.judge(ours.coefficients)
    require_package(package)

    legend: list[str] = []
    code, rows, notes = [], [], list(counterpart.notes)
    for run, converged in zip(_RUNS, (False, True), strict=True):
        result = counterpart.run(converged)
        rows.append(_gaps(counterpart, judged, counterpart.read(result)))
        notes += [f"Warning from {run}: {text.strip()}" for text in dict.fromkeys(result.warnings)]
        code.append(f"# {run}")
        for request in result.requests:
            variables, lines = request.shown()
            legend, code = legend + variables, code + lines

    versions = f"{package} {reference_r.package_version(package)} in R {reference_r.r_version()}"
    figures = f"a path of {len(ours.lambdas)}, {judged['kkt'].max():.1e} from optimal"
    if ours.lambda_min is not None:
        figures += f", lambda.min {ours.lambda_min:.6g}"
    return Comparison(
        f"pyrglm ({figures}) against {versions}:",
        "\n".join([*dict.fromkeys(legend), *code]),
        FrozenDict({name: tuple(row[name] for row in rows) for name in rows[0]}),
        tuple(notes),
    )


def _gaps(counterpart: Counterpart, judged: "pd.DataFrame", theirs: Path) -> dict[str, Any]:
    """Over the steps that both paths have. R's solutions are judged at our lambdas."""
    ours = counterpart.ours
    count = min(len(ours.lambdas), len(theirs.lambdas))
    gaps: dict[str, Any] = {
        "lambdas": len(theirs.lambdas),
        "lambda_gap": _gap(ours.lambdas, theirs.lambdas),
        "coefficient_gap": _gap(ours.coefficients, theirs.coefficients),
    }
    if ours.cv_curve is not None and theirs.cv_curve is not None:
        gaps |= {"cv_gap": _gap(ours.cv_curve, theirs.cv_curve), "lambda_min": theirs.lambda_min}
    their_figures = counterpart.judge(theirs.coefficients[..., :count])
    gaps["kkt"] = float(their_figures["kkt"].max())
    if "objective" in judged and judged["objective"].notna().any():
        our_values = judged["objective"].to_numpy()[:count]
        excess = (their_figures["objective"].to_numpy() - our_values) / _size(our_values)
        widest = float(excess[np.abs(excess).argmax()])
        lower = "equal" if abs(widest) <= _EQUAL else "R" if widest < 0 else "pyrglm"
        gaps |= {"objective_gap": widest, "lower": lower}
    return gaps


def _gap(ours: Floats, theirs: Floats) -> float:
    count = min(ours.shape[-1], theirs.shape[-1])
    gaps = np.abs(ours[..., :count] - theirs[..., :count])
    return float(gaps.max()) / _size(ours[..., :count]) if count else math.nan


def _size(values: Floats) -> float:
    return float(np.abs(values).max()) or 1.0
