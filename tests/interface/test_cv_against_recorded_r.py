"""cv_glmnet and assess_glmnet against the results of glmnet 5.0, recorded from

    i <- 1:90; x <- outer(i, 1:6, function(i, j) sin(i * i * j * 0.37 + j))
    set.seed(1)
    cv.glmnet(x, y, nfolds = 5, nlambda = 12, control = list(thresh = 1e-18, maxit = 1e8), ...)

with the responses of `formula_data` and the arguments below. Relaxed fits of Cox models and
family objects had a looser thresh (1e-12 to 1e-15), since R's refits do not meet a tighter one.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pyrglm import assess_glmnet, cv_glmnet, families, glmnet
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
    "weighted C": {"type_measure": "C", "weights": WEIGHTS},
    "efron": {"cox_ties": "efron"},
    "grouped": {"type_multinomial": "grouped"},
    "standardized": {"standardize_response": True},
    "maxp": {"maxp": 2},
    "plain auc": {"type_measure": "auc"},
    "plain fraction": {"alignment": "fraction"},
}
# Any other response goes with the family of its name.
MODELS = {
    "counts": ("counts", "binomial"),
    "class counts": ("class counts", "multinomial"),
    "strata": ("strata", "cox"),
    "probit": ("binomial", families.binomial(link="probit")),
    "gamma": ("gamma", families.gamma(link="log")),
    "successes": ("counts", families.binomial()),
}
OFFSETS = {"multinomial": np.outer(OFFSET, [1, 0, -1]), "mgaussian": np.outer(OFFSET, [1, -1])}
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
    ("multinomial", "deviance"): ((3, 2), 1.303872, 0.1021553, 1.672857, 0.5901477),
    ("multinomial", "class"): ((11, 2), 0.2333333, 0.0425242, 0.2277778, 0.04325327),
    ("multinomial", "mse"): ((4, 2), 0.3629221, 0.03885836, 0.3572069, 0.07205514),
    ("multinomial", "mae"): ((11, 4), 0.8076457, 0.04418454, 0.6124847, 0.08440912),
    ("multinomial", "ungrouped"): ((3, 2), 1.284598, 0.1208146, 1.621792, 0.3425072),
    ("multinomial", "fraction"): ((4, 2), 1.457531, 0.05687182, 1.789863, 0.6227684),
    ("class counts", "deviance"): ((3, 2), 0.3256439, 0.02655088, 0.3207827, 0.03879552),
    ("class counts", "class"): ((3, 1), 0.4721578, 0.03372662, 0.4802784, 0.04030173),
    ("class counts", "mse"): ((3, 2), 0.08744917, 0.00772663, 0.08999429, 0.01317311),
    ("class counts", "mae"): ((4, 2), 0.4108577, 0.0146202, 0.4018537, 0.03467693),
    ("class counts", "ungrouped"): ((4, 2), 0.3034105, 0.03322957, 0.2933207, 0.03506037),
    ("mgaussian", "mse"): ((3, 1), 6.140421, 2.404604, 5.949823, 1.905236),
    ("mgaussian", "mae"): ((3, 1), 2.180644, 0.3527886, 2.243124, 0.2820313),
    ("mgaussian", "ungrouped"): ((3, 1), 6.129433, 1.680628, 5.944441, 1.484193),
    ("cox", "deviance"): ((2, 1), 2.695419, 0.1571446, 2.747761, 0.2230901),
    ("cox", "ungrouped"): ((3, 1), 1.788195, 0.1129425, 1.812736, 0.1622441),
    ("cox", "fraction"): ((3, 2), 2.624769, 0.06157797, 2.648565, 0.09948181),
    ("strata", "deviance"): ((2, 1), 2.397055, 0.1808318, 2.458737, 0.21197),
    ("strata", "ungrouped"): ((3, 1), 1.387737, 0.1110114, 1.413701, 0.1361175),
    ("probit", "deviance"): ((4, 2), 0.6641988, 0.0697605, 0.6283842, 0.08840451),
    ("probit", "mse"): ((3, 2), 0.1038736, 0.01368396, 0.110354, 0.01498462),
    ("probit", "mae"): ((9, 3), 0.2424566, 0.02192919, 0.1884173, 0.02917237),
    ("probit", "ungrouped"): ((4, 2), 0.6547565, 0.07202087, 0.6403519, 0.1185034),
    ("gamma", "deviance"): ((4, 2), 0.4299094, 0.08418921, 0.4036498, 0.08463285),
    ("gamma", "mse"): ((5, 1), 5.271645, 2.118272, 4.865809, 2.027071),
    ("gamma", "mae"): ((6, 1), 1.399032, 0.28403, 1.333651, 0.275586),
    ("gamma", "ungrouped"): ((3, 2), 0.3785597, 0.04491408, 0.3622713, 0.04704168),
    ("successes", "deviance"): ((4, 2), 0.2185172, 0.02135373, 0.2046396, 0.03524509),
    ("successes", "mse"): ((4, 2), 0.03677625, 0.004023132, 0.03538597, 0.007512505),
    ("successes", "mae"): ((4, 3), 0.1580609, 0.008320844, 0.1472113, 0.01572774),
    ("successes", "ungrouped"): ((7, 2), 0.2151211, 0.02809809, 0.1956525, 0.02615813),
    ("cox", "weighted C"): ((3, 1), 0.7874647, 0.03208023, 0.7908757, 0.02837855),
    ("strata", "weighted C"): ((3, 1), 0.7276894, 0.05677482, 0.7266382, 0.05032944),
    ("cox", "efron"): ((2, 2), 2.593054, 0.07191097, 2.686282, 0.1167982),
    ("multinomial", "grouped"): ((3, 2), 1.331044, 0.08231888, 1.799677, 0.6388773),
    ("mgaussian", "standardized"): ((3, 2), 6.311962, 2.013546, 6.191467, 1.537871),
}
# With relax: index less 1; cvm and cvsd at the second lambda and gamma 0, then the third and 0.5.
RELAXED = {
    ("gaussian", "default"): ([[3, 1], [1, 1]], 0.4442914, 0.05737212, 0.4518216, 0.06892521),
    ("binomial", "default"): ([[1, 1], [1, 2]], 0.5637382, 0.0630887, 0.5671825, 0.06610629),
    ("poisson", "default"): ([[11, 0], [1, 3]], 1.62662, 0.3842315, 1.634405, 0.4102594),
    ("multinomial", "default"): ([[1, 2], [1, 3]], 1.298292, 0.298656, 1.299734, 0.2784124),
    ("class counts", "default"): ([[1, 0], [1, 2]], 0.3119455, 0.03763703, 0.3202628, 0.02986497),
    ("mgaussian", "default"): ([[2, 0], [1, 4]], 6.187013, 2.155071, 5.892579, 2.133824),
    # R warns that some of these refits do not converge, and its choice moves with thresh.
    ("probit", "default"): (None, 0.5629566, 0.07200556, 0.5669448, 0.07464943),
    ("gamma", "default"): ([[3, 1], [1, 2]], 0.3932121, 0.05703177, 0.4101968, 0.07741627),
    ("cox", "default"): ([[2, 3], [1, 4]], 2.737798, 0.1720574, 2.691044, 0.1699026),
    ("strata", "default"): ([[2, 3], [1, 4]], 2.417739, 0.1917398, 2.398001, 0.1857409),
    ("binomial", "plain auc"): ([[1, 0], [1, 2]], 0.9298882, 0.01975176, 0.9171269, 0.01769823),
    ("gaussian", "maxp"): ([[4, 1], [1, 1]], 0.3889682, 0.05022774, 0.394354, 0.06174818),
    ("gaussian", "plain fraction"): ([[1, 0], [1, 2]], 0.3846848, 0.05337475, 0.3929916, 0.0622833),
}
# assess.glmnet of the fit with the offset at lambda 0.03, on its own rows with the weights.
ASSESSED = {
    "gaussian": [0.3653019, 0.4984663],
    "binomial": [0.5813344, 0.1333333, 0.9457176, 0.1841558, 0.4259087],
    "poisson": [1.150706, 3.881287, 1.24573],
    "multinomial": [1.101729, 0.1944444, 0.3075826, 0.7192242],
    "class counts": [0.3088115, 0.4617169, 0.08069406, 0.3782735],
    "mgaussian": [4.920153, 2.040226],
    "cox": [209.9653, 0.829706],
    "strata": [177.0939, 0.7802979],
    "probit": [0.5385594, 0.08906473, 0.19201],
    "gamma": [0.328428, 4.010038, 1.236316],
    "successes": [0.1905334, 0.03139752, 0.1386684],
}


def model(name):
    response, family = MODELS.get(name, (name, name))
    return RESPONSES[response], family, OFFSETS.get(str(family), OFFSET)


def cross_validated(name, variant, **options):
    y, family, offset = model(name)
    arguments = {"x": X, "y": y, "family": family, "nfolds": 5, "nlambda": 12, "seed": 1}
    measure = {"type_measure": variant, "weights": WEIGHTS, "offset": offset}
    return cv_glmnet(**arguments | VARIANTS.get(variant, measure), **options)


@pytest.mark.parametrize(("response", "variant"), RECORDED)
def test_curve(response, variant):
    index, *numbers = RECORDED[response, variant]
    cv = cross_validated(response, variant)
    assert_allclose([cv.cvm[2], cv.cvsd[2], cv.cvm[-1], cv.cvsd[-1]], numbers, rtol=1e-5)
    assert cv.index == index


@pytest.mark.parametrize(("response", "variant"), RELAXED)
def test_relaxed_curves(response, variant):
    index, *numbers = RELAXED[response, variant]
    relaxed = cross_validated(response, variant, relax=True).relaxed
    refit, _, halfway, *_ = relaxed.statlist
    assert_allclose([refit.cvm[1], refit.cvsd[1], halfway.cvm[2], halfway.cvsd[2]], numbers, 1e-5)
    assert index is None or relaxed.index.tolist() == index


@pytest.mark.parametrize("response", ASSESSED)
def test_assessment(response):
    y, family, offset = model(response)
    fit = glmnet(X, y, family, offset=offset, lambda_=0.03)
    scores = assess_glmnet(fit, X, y, WEIGHTS, newoffset=offset)
    assert_allclose(list(scores.measures.values()), ASSESSED[response], rtol=1e-5)


def test_printed_table():
    assert str(cv_glmnet(X, RESPONSES["gaussian"], seed=1)).splitlines()[2:] == [
        "Measure: Mean-Squared Error",
        "",
        "     Lambda Index Measure      SE Nonzero",
        "min 0.03117    35  0.3868 0.05438       4",
        "1se 0.16634    17  0.4311 0.06049       2",
    ]
