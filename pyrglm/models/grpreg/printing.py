"""The text and tables that grpreg's results print."""

from typing import TYPE_CHECKING

from pyrglm.models.grpreg.prediction import describe
from pyrglm.results.tables import NOT_CONVERGED_NOTE, Summary, format_column

if TYPE_CHECKING:
    from pyrglm.models.grpreg.cv_result import CvGrpregFit
    from pyrglm.models.grpreg.result import GrpregFit

_MODELS = {"gaussian": "linear", "binomial": "logistic", "poisson": "Poisson", "cox": "Cox"}
_UNUSUAL_ENDS = {
    "saturated": "The path ends before a fit with under 1% of the null deviance.",
    "dfmax": "The path ends at the first model with more than dfmax penalised variables.",
    "gmax": "The path ends at the first model with more than gmax penalised groups.",
    "not converged": NOT_CONVERGED_NOTE,
}


def model_name(fit: "GrpregFit") -> str:
    return "multivariate " * (fit.settings.responses is not None) + _MODELS[fit.family]


def heading(fit: "GrpregFit") -> list[str]:
    count = fit.settings.response_count
    sizes = f"m={count}, " * (count > 1) + f"n={fit.n // count}, p={len(fit.group)}"
    lines = [f"{fit.penalty}-penalized {model_name(fit)} regression with {sizes}"]
    if fit.classnames is not None:
        other, modelled = fit.classnames.tolist()
        lines.append(f"Modelled class: {modelled} (against {other})")
    return lines + fit.formula_heading


def path_summary(fit: "GrpregFit") -> Summary:
    columns = _sizes(fit, list(range(len(fit.lambda_)))) | {
        "Df": [f"{value:.2f}" for value in fit.df],
        "Deviance": _figures(fit.deviances.tolist()),
        "Lambda": _figures(fit.lambda_.tolist()),
    }
    notes = [_UNUSUAL_ENDS[fit.stop_reason]] if fit.stop_reason in _UNUSUAL_ENDS else []
    return Summary(heading(fit), [str(k) for k in range(len(fit.lambda_))], columns, notes)


def cv_summary(cv: "CvGrpregFit") -> Summary:
    at = list(cv.index)
    columns = {
        "Lambda": _figures(cv.lambda_[at].tolist()),
        "Index": [str(k) for k in at],
        "CVE": _figures(cv.cve[at].tolist()),
        "SE": _figures(cv.cvse[at].tolist()),
    }
    sizes = _sizes(cv.fit, cv.positions[at].tolist())
    return Summary(heading(cv.fit), ["min", "1se"], columns | sizes, [])


def _sizes(fit: "GrpregFit", at: list[int]) -> dict[str, list[str]]:
    return {
        title: [str(count) for count in describe(fit, fit.solutions, kind)[at]]
        for title, kind in (("Groups", "ngroups"), ("Nonzero", "nvars"))
    }


def _figures(values: list[float]) -> list[str]:
    return format_column([float(f"{value:.3e}") for value in values], 4)
