"""What goes into the plot of a glmnet path."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.colors import to_hex

from pyrglm.inputs.options import choice
from pyrglm.models.coefficients import Coefficients
from pyrglm.models.glmnet.solutions import refit_positions
from pyrglm.plots.axes import Axis, Titles, lambda_axis, panels
from pyrglm.plots.path import plot_path

if TYPE_CHECKING:
    from pyrglm.models.glmnet.result import GlmnetFit


def path_axis(
    fit: "GlmnetFit", solutions: Coefficients, xvar: str, sign_lambda: int, gamma: float
) -> Axis:
    if choice(xvar, "xvar", ("lambda", "norm", "dev")) == "lambda":
        return lambda_axis(fit.lambda_, sign_lambda)
    if xvar == "norm":
        return np.abs(solutions.values).reshape(-1, len(fit.lambda_)).sum(axis=0), "L1 norm"
    explained = fit.dev_ratio
    if (refits := fit.relaxed) is not None:  # as in R, the two deviances are blended
        refitted = refit_positions(fit.lambda_, refits.lambda_).apply(refits.dev_ratio)
        explained = gamma * explained + (1 - gamma) * refitted
    return explained, "Fraction of deviance explained"


def plot_solutions(
    fit: "GlmnetFit",
    solutions: Coefficients,
    axis: Axis,
    type_coef: str,
    label: bool,
    ax: Any,
    titles: Titles,
    style: Mapping[str, Any],
) -> Any:
    _, columns, values = solutions
    variables = fit.feature_names or range(fit.dim[0])

    def draw(curves: np.ndarray, ylabel: str, sizes: np.ndarray, ax: Any) -> Any:
        used = curves.any(axis=1)
        names = [str(variables[j]) for j in columns[used]]
        return plot_path(axis, (curves[used], ylabel), names, sizes, label, ax, titles, style)

    by_norm = choice(type_coef, "type_coef", ("coef", "2norm")) == "2norm"
    if (dfmat := fit.dfmat) is None:
        return draw(values, "Coefficients", fit.df, ax)
    if by_norm:
        return draw(np.linalg.norm(values, axis=1), "Coefficient 2-norms", fit.df, ax)
    axes = panels(ax, len(dfmat))
    for k, response in enumerate(fit.beta):
        if len(used := np.flatnonzero(values[:, k].any(axis=1))):  # a colour for each variable
            axes[k].set_prop_cycle(color=[to_hex(f"C{j}") for j in used])
        draw(values[:, k], f"Coefficients: {response}", dfmat[k], axes[k])
    return axes
