"""The parts of `compare_with_r` that need no R. validation/parity runs the rest."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyrglm
from pyrglm.interop.counterparts import COUNTERPARTS
from pyrglm.results.frozen import FittedModel
from tests.files.saved_results import EXAMPLES, GLMNET, GROUPS, GRPREG, X, Y


def test_every_model_has_a_counterpart():
    exported = (getattr(pyrglm, name) for name in pyrglm.__all__)
    models = [kind for kind in exported if isinstance(kind, type) and issubclass(kind, FittedModel)]
    assert len(models) >= 9
    unmatched = [kind for kind in models if not issubclass(kind, tuple(COUNTERPARTS))]
    assert unmatched == [pyrglm.ClusterLassoFit, pyrglm.CvClusterLassoFit]  # no R package has them


@pytest.mark.parametrize("name", ["glmnet", "cv_glmnet", "cv_grpreg", "cv_sgl", "cv_stand_gl"])
def test_the_judge_prefers_the_optimum(name):
    fit = EXAMPLES[name]()
    counterpart = COUNTERPARTS[type(fit)](fit, X, Y["gaussian"])
    best = counterpart.ours.coefficients
    ours, moved = counterpart.judge(best), counterpart.judge(best[..., :2] + 0.01)
    assert ours["kkt"].max() < 1e-3 < moved["kkt"].min()
    assert (moved["objective"] > ours["objective"][:2]).all()


@pytest.mark.parametrize("penalty", ["grLasso", "grMCP", "grSCAD"])
def test_grpregs_objective_is_the_textbook_one(penalty):
    y, gamma = Y["gaussian"], 3.0
    fit = pyrglm.grpreg(X, y, GROUPS, penalty, gamma=gamma, nlambda=12, lambda_min=0.02)
    centred, a = (X - X.mean()).to_numpy(), fit.lambda_ * 2**0.5
    t = np.array([(centred[:, j : j + 2] @ fit.beta[j + 1 : j + 3]).std(axis=0) for j in (0, 2)])
    capped = np.minimum(t, gamma * a)
    penalties = {
        "grLasso": a * t,
        "grMCP": a * capped - capped**2 / (2 * gamma),
        "grSCAD": a * capped - np.maximum(capped - a, 0) ** 2 / (2 * (gamma - 1)),
    }
    expected = np.square(y[:, None] - fit.predict(X)).mean(axis=0) / 2 + penalties[penalty].sum(0)
    assert_allclose(COUNTERPARTS[type(fit)](fit, X, y).judge(fit.beta)["objective"], expected)


def test_folds_that_r_cannot_be_given():
    rows = np.arange(30)
    splits = [(rows[:end], rows[end : end + 5]) for end in (15, 20, 25)]
    cv = pyrglm.cv_glmnet(X, Y["gaussian"], foldid=splits, **GLMNET)
    counterpart = COUNTERPARTS[type(cv)](cv, X, Y["gaussian"])
    assert counterpart.ours.cv_curve is None
    assert "only the fit to all rows" in counterpart.notes[0]


def test_fits_that_r_cannot_make():
    y, counts = Y["gaussian"], Y["poisson"]
    with pytest.raises(ValueError, match="takes no weights, and only whole ones"):
        pyrglm.sgl(X, y, GROUPS, nlam=2, weights=np.abs(y)).compare_with_r(X, y)
    with pytest.raises(ValueError, match="grpreg takes no offset"):
        pyrglm.grpreg(X, counts, family="poisson", offset=y, **GRPREG).compare_with_r(X, counts)
    with pytest.raises(ValueError, match="x has 5 rows, but the fit was made from 30"):
        pyrglm.glmnet(X, y, **GLMNET).compare_with_r(X[:5], y[:5])
