"""An example of each kind of result, and the files that keep them.

`python -m tests.files.saved_results` saves each example that the current format has no file of.
A file is never made again: it stands for what users have on their disks.
"""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import pyrglm
from pyrglm.interop.comparison import Comparison
from pyrglm.results.frozen import FrozenDict
from pyrglm.saving.kinds import current_format
from tests.interface.examples import formula_data

FOLDER = Path(__file__).parent
_MATRIX, _Y, _WEIGHTS, _ = formula_data()
X = pd.DataFrame(_MATRIX[:30, :4], columns=list("abcd"))
Y = {name: y[:30] for name, y in _Y.items()}
GROUPS = ["u", "u", "v", "v"]
GLMNET = {"nlambda": 3, "lambda_min_ratio": 0.2}
GRPREG = {"nlambda": 3, "lambda_min": 0.2}
FOLDS = np.arange(30) % 3 + 1
UNTIED = pyrglm.surv(np.exp(-Y["gaussian"]), Y["cox"].event)


def _additive(kind):
    splines = pyrglm.expand_spline(X[["a", "b"]], df=4, type=kind)
    return pyrglm.grpreg(splines, Y["gaussian"], return_x=kind == "ns", **GRPREG)


def _cv_grpreg():
    return pyrglm.cv_grpreg(X, Y["gaussian"], GROUPS, fold=FOLDS, **GRPREG)


def _cox():
    return pyrglm.glmnet(X, Y["strata"], "cox", _WEIGHTS[:30], **GLMNET)


def _grpsurv():
    return pyrglm.grpsurv(X, UNTIED, GROUPS, **GRPREG)


EXAMPLES = {
    "glmnet": lambda: pyrglm.glmnet(X, Y["gaussian"], solver="r", **GLMNET),
    "multinomial": lambda: pyrglm.glmnet(X, Y["class counts"] * 2, "multinomial", **GLMNET),
    "family": lambda: pyrglm.glmnet(X, Y["poisson"], pyrglm.families.tweedie(1.5, 0), **GLMNET),
    "cox": _cox,
    "formula": lambda: pyrglm.glmnet(
        "d ~ ns(a, 2) + poly(b, 2) + factor(c > 0) + bs(c, 4) + scale(a)", data=X, **GLMNET
    ),
    "cv_glmnet": lambda: pyrglm.cv_glmnet(X, Y["gaussian"], foldid=FOLDS, keep=True, **GLMNET),
    "cv_relaxed": lambda: pyrglm.cv_glmnet(
        X, Y["gaussian"], foldid=FOLDS, relax=True, gamma=[0, 1], **GLMNET
    ),
    "assessment": lambda: pyrglm.assess_glmnet(_cox(), newx=X, newy=Y["strata"]),
    "survival_curves": lambda: _cox().survfit(s=_cox().lambda_[1], x=X, y=Y["strata"]),
    "surv": lambda: pyrglm.surv(X["a"] + 2, X["b"] > 0, strata=X["c"] > 0),
    **{f"additive_{kind}": partial(_additive, kind) for kind in ("ns", "bs", "tp")},
    "cv_grpreg": _cv_grpreg,
    "cv_grpreg_summary": lambda: _cv_grpreg().summary(),
    "selection": lambda: pyrglm.grpreg(X, Y["gaussian"], GROUPS, nlambda=6).select(),
    "grpsurv": _grpsurv,
    "step_function": lambda: _grpsurv().predict(X[:1], "survival", which=2)[0],
    "cv_sgl": lambda: pyrglm.cv_sgl(X, Y["gaussian"], GROUPS, nlam=3, foldid=FOLDS),
    "cv_stand_gl": lambda: pyrglm.cv_stand_gl(Y["gaussian"], X, GROUPS, nlam=3, foldid=FOLDS),
    "cv_glinternet": lambda: pyrglm.cv_glinternet(X, Y["gaussian"], n_lambda=3, foldid=FOLDS),
    "glinternet_coef": lambda: pyrglm.glinternet(X, Y["gaussian"], n_lambda=3).coef(1),
    "cluster_features": lambda: pyrglm.cluster_features(X),
    "cv_cluster_lasso": lambda: pyrglm.cv_cluster_lasso(X, Y["gaussian"], foldid=FOLDS, nlambda=3),
    "spca": lambda: pyrglm.robspca(X, 2, alpha=0.01, gamma=0.5),
    "spca_path": lambda: pyrglm.spca_path(X, 2, [0.1, 0.01]),
    "enet_spca": lambda: pyrglm.enet_spca(X, 2, [1, 1]),
    "glassopath": lambda: pyrglm.glassopath(X.cov(), [0.01, 0.1]),
    "cv_glasso": lambda: pyrglm.cv_glasso(X, [0.01, 0.1], foldid=FOLDS),
    "comparison": lambda: Comparison(
        "Against R:", "f(x)", FrozenDict(kkt=(0.1, 0.0)), ("A note.",)
    ),
}


def answer(result):
    """Numbers that a result of this kind must always give."""
    if isinstance(result, Comparison):
        return result.table["kkt"].tolist()
    if hasattr(result, "main_effects_coef"):
        return result.main_effects_coef.cont.tolist()
    if hasattr(type(result), "predict"):
        return np.ravel(result.predict(X[:2])).tolist()
    fields = ("c", "cumhaz", "values", "time", "cve", "ic", "labels", "loadings", "wi", "cvm")
    return np.ravel(next(getattr(result, f) for f in fields if hasattr(result, f))).tolist()


if __name__ == "__main__":
    folder = FOLDER / f"format_{current_format()}"
    folder.mkdir(exist_ok=True)
    for name, make in EXAMPLES.items():
        if not (folder / f"{name}.pyrglm").exists():
            (result := make()).save(folder / f"{name}.pyrglm")
            (folder / f"{name}.json").write_text(json.dumps(answer(result)) + "\n")
