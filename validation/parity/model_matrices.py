"""`model_matrix` against R's `model.matrix` on R's data frames: names, values and new rows."""

import warnings
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

import pyrglm
from reference_r.conversion import from_r, to_r
from reference_r.runtime import defined
from validation.parity.gaps import Case, Gap, close, same
from validation.parity.tolerances import Tolerance

_FORMULAS = {
    ("iris", "datasets"): [
        "Sepal.Length ~ .",
        "Sepal.Length ~ . - 1",
        "log(Sepal.Length) ~ .^2",
        "Sepal.Length ~ .^3 - Sepal.Width:Species",
        "~ 0 + Petal.Width:Species + Sepal.Width",
        "~ Species / Petal.Width",
        "~ Petal.Width %in% Species + Sepal.Width %in% (Species + Petal.Length)",
        "~ Species * poly(Petal.Length, 3)",
        "~ poly(Sepal.Width, Petal.Width, degree=3) + poly(Petal.Length, 2, raw=TRUE)",
        "~ relevel(Species, ref='virginica') + as.numeric(Species) + I(Species != 'setosa')",
        "cbind(Sepal.Length, Sepal.Width) ~ .",
    ],
    ("mtcars", "datasets"): [
        "mpg ~ factor(cyl) * factor(gear) + wt",
        "mpg ~ factor(cyl):factor(am)",
        "mpg ~ wt:factor(cyl) + factor(am):wt - 1",
        "mpg ~ hp:wt + qsec + wt + hp",
        "mpg ~ (wt + hp + factor(am))^2 + I(wt^2) + I((wt+hp)^2/1000)",
        "mpg ~ (wt + factor(vs)) * (hp + as.factor(gear))",
        "mpg ~ ordered(carb) + factor(gear, levels=c(5,3,4), labels=c('v','iii','iv'))",
        "mpg ~ I(hp>150 & !am | cyl%in%4:5) + ifelse(wt>3,'heavy','light') + I(-wt**2*1e5)",
        "mpg ~ scale(wt) + scale(hp, center=FALSE) + log(disp, 2) + pmin(qsec, 18) + I(hp%%7)",
        "mpg ~ cbind(wt, h=hp/2) + cbind(exp(wt), sqrt(hp)) + round(wt, 2) + factor(disp*1e3>2e5)",
        "mpg ~ 1",
    ],
    ("Boston", "MASS"): [
        "medv ~ .",
        "medv ~ . - age - indus + lstat:rm",
        "medv ~ .^2",
        "medv ~ poly(lstat, 8) + poly(tax, 1)",
        "medv ~ ns(lstat, 4) + ns(rm, df=1) + splines::ns(crim, df=6)",
        "medv ~ bs(lstat, 6) + bs(rm) + bs(dis, df=5, degree=2)",
        "medv ~ ns(age, knots=c(25,40,60)) + bs(nox, knots=c(.5,.6), Boundary.knots=c(.3,.9))",
        "medv ~ ns(lstat, 4, Boundary.knots=c(5,30)) + ns(rm, knots=quantile(rm, c(.3,.7)))",
        "medv ~ ns(log(crim), 3):factor(chas) + ns(rm, 2):poly(lstat, 2)",
        "medv ~ cut(age, c(0,35.5,70,Inf)) + cut(rad, c(1,4,8,24), right=F, include.lowest=T)",
        "medv ~ cut(tax, c(-Inf,300,1234.5,Inf)) + cut(rm, c(-Inf,6,7,9), c('s','m','l'))",
    ],
    ("esoph", "datasets"): [
        "cbind(ncases, ncontrols) ~ .",
        "ncases ~ agegp * tobgp + alcgp:ncontrols",
        "ncases ~ 0 + alcgp + tobgp + I(agegp >= '45-54')",
    ],
    ("Insurance", "MASS"): ["Claims ~ District + Group * Age + offset(log(Holders))"],
    ("quine", "MASS"): ["Days ~ Eth * Sex * Age * Lrn", "Days ~ Sex / (Age + Eth * Lrn)"],
    ("CO2", "datasets"): ["uptake ~ Plant + Type:Treatment:log(conc) + factor(conc)"],
    # These have missing values.
    ("airquality", "datasets"): [
        "Ozone ~ .",
        "Wind ~ ns(Solar.R, 3) + factor(Month) + is.na(Ozone)",
        "Wind ~ . - Ozone",
    ],
    ("Cars93", "MASS"): ["Price ~ Manufacturer + Type + AirBags * Man.trans.avail + Luggage.room"],
    ("lung", "survival"): ["time ~ factor(ph.ecog) + I(sex == 2):wt.loss + scale(meal.cal)"],
}
# R finds these breaks and means afresh on new rows, so only the first rows are compared.
_FORGOTTEN_IN_R = ["medv ~ cut(lstat, 4) + cut(tax, 3)", "medv ~ I((rm - mean(rm))/sd(rm))"]
_CONTRASTS = {"Age": "contr.sum", "Eth": "contr.helmert", "Lrn": "contr.poly", "Sex": [[2], [5]]}

_LOAD = """function(name, package, as_text) {
    frame <- as.data.frame(getExportedValue(package, name))
    if (as_text) frame[] <- lapply(frame, function(v) if (is.factor(v)) as.character(v) else v)
    list(frame, vapply(frame, is.ordered, NA))
}"""
_MATRICES = """function(text, frame, contrasts, rows) {
    first <- model.frame(as.formula(text, asNamespace("splines")), frame)
    right <- delete.response(terms(first))
    x <- model.matrix(terms(first), first, contrasts)
    rows <- match(rownames(x), rownames(frame))[rows]
    new <- function() model.frame(right, frame[rows, ], xlev = .getXlevels(right, first))
    list(x = x, names = colnames(x), assign = attr(x, "assign"),
         rows = rows - 1, new = if (length(rows)) model.matrix(right, new(), contrasts))
}"""


def cases() -> Iterator[Case]:
    for source, formulas in _FORMULAS.items():
        for formula in formulas:
            yield Case(f"model matrix: {source[0]}, {formula}", partial(_compare, source, formula))
    for formula in _FORGOTTEN_IN_R:
        compare = partial(_compare, ("Boston", "MASS"), formula, new_rows=False)
        yield Case(f"model matrix: Boston, {formula}", compare)
    formula = "Price ~ Make + Type:Origin + Luggage.room"
    yield Case("model matrix: text", partial(_compare, ("Cars93", "MASS"), formula, as_text=True))
    compare = partial(_compare, ("quine", "MASS"), "Days ~ .^2", contrasts=_CONTRASTS)
    yield Case("model matrix: other contrasts", compare)
    yield Case("model matrix: 100 random formulas", partial(random_formulas, 100))


def random_formulas(count: int) -> Iterator[Gap]:
    rng = np.random.default_rng(0)
    names = ["Eth", "Sex", "Age", "Lrn", "Days", "I(Days > 9)", "poly(Days, 2)"]

    def part(depth: int) -> str:
        if not depth or rng.random() < 0.15:
            return str(rng.choice(names))
        operator = rng.choice(["+", "+", "+", "*", "*", ":", ":", "/", "%in%", "^"])
        if operator == "^":
            return f"({part(depth - 1)} + {part(depth - 1)})^{rng.integers(2, 4)}"
        joined = f"{part(depth - 1)} {operator} {part(depth - 1)}"
        return f"({joined})" if rng.random() < 0.6 else joined

    for _ in range(count):
        ending = rng.choice(["", "", "", " - 1", " + 0", f" - {part(1)}"])
        yield from _compare(("quine", "MASS"), f"~ {part(3)}{ending}", new_rows=False)


@cache
def _frames(source: tuple[str, str], as_text: bool) -> tuple[pd.DataFrame, Any]:
    in_r, is_ordered = defined(_LOAD)(*source, as_text)
    frame = from_r(in_r)
    for name in frame.columns[from_r(is_ordered)]:
        frame[name] = frame[name].cat.as_ordered()
    return frame.reset_index(drop=True), in_r


def _compare(
    source: tuple[str, str],
    formula: str,
    as_text: bool = False,
    contrasts: dict[str, Any] | None = None,
    new_rows: bool = True,
) -> Iterator[Gap]:
    frame, in_r = _frames(source, as_text)
    rows = to_r([9, 2, 5] * new_rows)
    expected = from_r(defined(_MATRICES)(formula, in_r, to_r(contrasts), rows))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* rows are dropped")
        ours = pyrglm.model_matrix(formula, frame, contrasts)
    yield same(f"names of {formula}", ours.columns, expected["names"])
    yield same(f"assign of {formula}", ours.attrs["assign"], expected["assign"])
    if not ours.size:
        return
    scale = np.abs(expected["x"]).max(axis=0).clip(1e-3)
    yield close(Tolerance.FORMULA, f"values of {formula}", ours, expected["x"], scale)
    if new_rows:
        new = pyrglm.model_matrix(ours, frame.iloc[expected["rows"].astype(int)])
        yield close(Tolerance.FORMULA, "new rows", new, expected["new"], scale)
