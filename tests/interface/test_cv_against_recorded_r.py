"""cv_glmnet against the results of glmnet 5.0, recorded from

    i <- 1:90; x <- outer(i, 1:6, function(i, j) sin(i * i * j * 0.37 + j))
    set.seed(1)
    cv.glmnet(x, y, nfolds = 5, nlambda = 12, control = list(thresh = 1e-18, maxit = 1e8), ...)

with the responses of `formula_data` and the arguments below.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pyrglm import cv_glmnet
from tests.interface.examples import formula_data

X, RESPONSES, WEIGHTS, OFFSET = formula_data()

# Any other variant is a type_measure, with the weights and the offset.
VARIANTS = {
    "ungrouped": {"grouped": False, "weights": WEIGHTS},
    "fraction": {"alignment": "fraction", "alpha": 0.5},
    "lambda": {"lambda_": [0.2, 0.1, 0.05, 0.01]},
    "ties": {"x": X.round(), "type_measure": "auc"},
    "exclude": {
        "exclude": lambda x, y: np.argsort(np.abs(np.corrcoef(x.T, y)[-1, :-1]))[:3],
        "penalty_factor": np.arange(1, 7),
    },
}
# index less 1; cvm and cvsd at the third lambda; cvm and cvsd at the last.
RECORDED = {
    ("gaussian", "mse"): ((4, 2), 0.4783767, 0.07596251, 0.4371165, 0.07868609),
    ("gaussian", "mae"): ((4, 2), 0.5602996, 0.05945239, 0.5447811, 0.05253381),
    ("binomial", "deviance"): ((4, 3), 0.6774875, 0.06225424, 0.6245164, 0.08870927),
    ("binomial", "class"): ((3, 1), 0.1555556, 0.02247693, 0.1666667, 0.01968987),
    ("binomial", "auc"): ((2, 2), 0.9441431, 0.02250284, 0.9312061, 0.02382959),
    ("binomial", "mse"): ((3, 2), 0.2086422, 0.0245697, 0.2230476, 0.03093383),
    ("binomial", "mae"): ((9, 3), 0.5035047, 0.0421008, 0.3791733, 0.05961532),
    ("poisson", "deviance"): ((11, 2), 1.721003, 0.4174271, 1.510465, 0.4007993),
    ("poisson", "mse"): ((11, 1), 5.524878, 2.112662, 5.274671, 1.947075),
    ("poisson", "mae"): ((11, 1), 1.504713, 0.2711748, 1.411353, 0.2537839),
    ("counts", "deviance"): ((9, 2), 0.2235107, 0.01516575, 0.1998075, 0.02601805),
    ("counts", "class"): ((3, 2), 0.2508039, 0.0241539, 0.2411576, 0.01839454),
    ("counts", "auc"): ((7, 6), 0.7658497, 0.01228264, 0.7767636, 0.0108604),
    ("counts", "mse"): ((9, 2), 0.07695401, 0.006523696, 0.0696386, 0.01138982),
    ("counts", "mae"): ((9, 3), 0.3319302, 0.01387623, 0.291834, 0.02600995),
    ("gaussian", "ungrouped"): ((4, 2), 0.4347716, 0.05635671, 0.3990723, 0.04992214),
    ("counts", "ungrouped"): ((7, 2), 0.2151211, 0.02809809, 0.1956525, 0.02615813),
    ("poisson", "fraction"): ((5, 3), 1.718794, 0.2485494, 1.452662, 0.2679285),
    ("binomial", "lambda"): ((3, 2), 0.6851676, 0.05361161, 0.6290441, 0.06342618),
    ("gaussian", "exclude"): ((4, 3), 0.4771481, 0.07848517, 0.4097158, 0.06866009),
    ("binomial", "ties"): ((5, 4), 0.9200078, 0.02316754, 0.9351991, 0.01846866),
}


@pytest.mark.parametrize(("response", "variant"), RECORDED)
def test_curve(response, variant):
    index, *numbers = RECORDED[response, variant]
    arguments = {"x": X, "y": RESPONSES[response], "nfolds": 5, "nlambda": 12, "seed": 1}
    arguments["family"] = "binomial" if response == "counts" else response
    measure = {"type_measure": variant, "weights": WEIGHTS, "offset": OFFSET}
    cv = cv_glmnet(**arguments | VARIANTS.get(variant, measure))
    assert cv.index == index
    assert_allclose([cv.cvm[2], cv.cvsd[2], cv.cvm[-1], cv.cvsd[-1]], numbers, rtol=1e-5)


def test_printed_table():
    assert str(cv_glmnet(X, RESPONSES["gaussian"], seed=1)).splitlines()[2:] == [
        "Measure: Mean-Squared Error",
        "",
        "     Lambda Index Measure      SE Nonzero",
        "min 0.03117    35  0.3868 0.05438       4",
        "1se 0.16634    17  0.4311 0.06049       2",
    ]
