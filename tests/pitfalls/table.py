"""Every public function that takes data. A line here runs a function through all of this folder.

A row of tests leaves out the functions that have no argument for what it is about, such as weights
or folds, and those that are `exempt` from it below. The rows for a read-only install and for the
BLAS's threads concern the process, and are in test_compilation.py and test_resources.py.
"""

from functools import partial

import numpy as np

import pyrglm
from pyrglm.models.cluster.model import METHODS
from tests.estimators.estimator_examples import output
from tests.interface.examples import FAMILIES, MORE_FAMILIES, arguments_for
from tests.pitfalls import adapters
from tests.pitfalls.adapters import covariance, estimator, field, itself, judging, measures
from tests.pitfalls.entry import Entry

# The classes of results need no line: the functions that return them cover them.
TAKE_NO_DATA = {
    "ConvergenceWarning",
    "RRandom",
    "Terms",
    "families",
    "glmnet_measures",
    "load",
    "r_data",
    "read_r",
}


def because(reason, *rows):
    return dict.fromkeys(rows, reason)


def cases(row, *labels):
    return [f"{row}: {label}" for label in labels]


def invariances(*changes, shapes=("tall", "wide")):
    return [f"invariance: {shape} {change}" for shape in shapes for change in changes]


CONSTANT_X = cases("bad argument", "constant x", "zero x")
CONSTANT_Y = ["bad y: constant", "weighted constant y"]
RESCALING = ["scales", *invariances("rescaled column")]
MEANS = [f"scales: {move}, {store}" for move in ("means", "both") for store in ("dense", "sparse")]
SHAPES = cases("bad argument", "empty x", "no rows", "cube x")
CHANGES = ("rows", "columns", "rescaled column", "repeated rows", "sparse")
ALL_WIDE = invariances(*CHANGES, shapes=["wide"])

FULL_RANK = because("With no penalty, a wide x has many solutions.", *ALL_WIDE) | {
    "names": "A single fit has no path to plot, and its table has no names.",
}
TWO_CALLS = because("Its adapter makes two calls, which warn once each.", "iteration limit")
MATRIX_Y = because("A y of several columns is several responses.", "wide y")
STACKED = because("As in R, the scale of a stacked column depends on its mean.", *MEANS)
BRIDGE = MATRIX_Y | {
    "invariance: wide columns": "As in R, its start is one sweep over the columns in order.",
    "wide x": "It starts with every column in the model, which is slow but sparse.",
}
NO_INTERCEPT = because(
    "As in R there is no intercept, so a constant is a column or a y like any other.",
    *("constant column", "bad argument: constant x", *MEANS),
)
LINEAR = NO_INTERCEPT | because("It has no intercept.", *CONSTANT_Y)
RIDGED = LINEAR | because("As in R, its ridge acts on the columns as they are.", *RESCALING)
PAIRS = because("Products of centred columns are dense.", "never dense")
FACTORS = PAIRS | {
    "lambda zero": "As in R, lambda must be positive.",
    "coef": "As in R, its coefficients are by term: see tests/interactions.",
    **because("Text is a factor: see tests/interactions.", "text: pandas", "text: polars"),
}
MEANS_ONLY = because("It has a coefficient for each cluster, and not each column.", "lambda zero")
CLUSTERS = {
    "never dense": "It compares centred columns.",
    **because("Each constant column is a cluster.", *CONSTANT_X),
}
DROPS_ROWS = because(
    "As in R, it drops rows with missing values: see tests/pca.",
    *(f"bad value: missing in {form}" for form in ("fortran", "list", "csc", "arrow", "polars")),
)
SKETCH = DROPS_ROWS | {"invariance: wide columns": "Its random sketch goes by position."}
OUTLIERS = DROPS_ROWS | {"never dense": "Its matrix of outliers is as large as x."}
FACTORED = {
    "never dense": "Its regressions need a dense factor of x.",
    **because("As in R, k may not exceed p.", *cases("degenerate", "one column", "a vector")),
}
GRAPH = because("The result is a p x p matrix.", "never dense")
SQUARE = GRAPH | {
    **because("It takes a covariance, and refuses other shapes.", *CONSTANT_X, *SHAPES),
    **because("As in R, rho is in the units of s: see tests/graph.", *RESCALING),
}
BASIS = because("A spline basis is dense.", "never dense")
SPLINES = BASIS | because("It fits nothing, and a constant gives zeros.", "coef", *CONSTANT_X)
TABLES = {
    **because("Text and booleans are factors.", "text", "boolean x"),
    **because("It fits nothing.", "coef", "constant column", *CONSTANT_X, *RESCALING),
    **because("Missing values have options of their own, tested with it.", "bad value"),
    **because("Its new rows are a frame.", "one row"),
    **because(
        "It takes a frame, and refuses a sparse matrix.",
        *("sparse forms", "never dense", "refused", *invariances("sparse")),
    ),
}
JUDGES = because(
    "The model is given, and may be judged on any rows.",
    *("degenerate", "bad argument: empty x", *CONSTANT_X, *CONSTANT_Y, *RESCALING),
    *(*invariances("columns"), *ALL_WIDE),
)
TOTAL = JUDGES | because("As in R, weights are scaled to sum to n.", *invariances("repeated rows"))
CURVES = JUDGES | because(
    "It has a curve for each row, and pyrglm.GlmnetFit.survfit is behind this adapter.",
    *("misspelt", "bad argument: no rows", "bad argument: misspelt", *invariances("rows")),
)
RANKS = because("Any predictions can be ranked.", *CONSTANT_X, *CONSTANT_Y)
TIMES = because("Any times will do.", "bad y: short", "bad y: survival", *CONSTANT_Y)
SCIKIT_LEARN = because(
    "scikit-learn's own rules hold: see tests/estimators.",
    *("by name", "one row", "misspelt", "names", "text: list", "degenerate: a vector"),
    *("vector forms: column", "vector forms: frame", "bad y: cube", "wide y"),
    *(*SHAPES, *cases("bad argument", "misspelt", "complex x", "ragged x")),
)

glmnet = partial(Entry, passes_to=[pyrglm.glmnet])
grpreg = partial(Entry, passes_to=[pyrglm.grpreg], exempt=MATRIX_Y)
grpsurv = partial(Entry, passes_to=[pyrglm.grpsurv])
pca = partial(Entry, lacks=["lambdas"])
graph = partial(Entry, output=field("wi"), predicts=False, by_column=True, exempt=SQUARE)
score = partial(Entry, output=itself, predicts=False, lacks=["family"], exempt=JUDGES)
GROUPED = {"gaussian": "grLasso", "binomial": "gel", "poisson": "grLasso"}
SGL = {"gaussian": "linear", "binomial": "logit", "cox": "cox"}
STAND_GL = [
    ("gaussian", "linear", LINEAR),
    ("binomial", "logit", NO_INTERCEPT),
    ("gaussian", "ridge", RIDGED),
]
FOUND = {"clusters": None, "n_cluster_lambda": 2}
SCALED = {"k": 2, "scale": True}


def sklearn(name, family="gaussian", options=None, exempt=None):
    options, exempt = {"cv": 3} | (options or {}), exempt or {}
    more = {"lacks": ["lambdas"], "output": output, "exempt": SCIKIT_LEARN | exempt}
    return Entry(estimator(name), family, "", options, **more)


TABLE = [
    *(
        glmnet(function, family, "", arguments_for(family))
        for function in (pyrglm.glmnet, pyrglm.cv_glmnet)
        for family in FAMILIES + MORE_FAMILIES
    ),
    glmnet(pyrglm.cv_glmnet, "gaussian", "relaxed", {"relax": True}),
    glmnet(
        adapters.relax_glmnet, output=lambda fit, x: fit.predict(x, gamma=0.5), exempt=TWO_CALLS
    ),
    glmnet(pyrglm.big_glm, lacks=["lambdas", "length", "ratio"], exempt=FULL_RANK),
    *(
        grpreg(function, family, "", {"family": family, "penalty": penalty})
        for function in (pyrglm.grpreg, pyrglm.cv_grpreg)
        for family, penalty in GROUPED.items()
    ),
    grpreg(pyrglm.grpreg, "gaussian", "gel", {"penalty": "gel"}),
    grpreg(pyrglm.cv_grpreg, "mgaussian", exempt=STACKED),
    grpreg(pyrglm.cv_grpreg, "gaussian", "gBridge", {"penalty": "gBridge"}, exempt=BRIDGE),
    Entry(pyrglm.gbridge, exempt=BRIDGE),
    Entry(pyrglm.grpsurv, "cox"),
    grpsurv(pyrglm.cv_grpsurv, "cox"),
    *(Entry(f, it, "", {"type": SGL[it]}) for f in (pyrglm.sgl, pyrglm.cv_sgl) for it in SGL),
    *(
        Entry(function, family, kind, {"family": kind}, exempt=exempt)
        for function in (pyrglm.stand_gl, pyrglm.cv_stand_gl)
        for family, kind, exempt in STAND_GL
    ),
    *(
        Entry(function, family, "", {"family": family, "num_levels": 1}, exempt=FACTORS)
        for function in (pyrglm.glinternet, pyrglm.cv_glinternet)
        for family in ("gaussian", "binomial")
    ),
    *(
        Entry(function, "gaussian", method, FOUND | {"method": method})
        for function in (pyrglm.cluster_lasso, pyrglm.cv_cluster_lasso)
        for method in METHODS
        if method != "crl"
    ),
    Entry(pyrglm.cluster_lasso, "gaussian", "crl", FOUND | {"method": "crl"}, exempt=MEANS_ONLY),
    Entry(pyrglm.cv_cluster_lasso, "gaussian", "crl", {"method": "crl"}, exempt=MEANS_ONLY),
    Entry(pyrglm.cv_cluster_lasso, "binomial", "", FOUND | {"family": "binomial"}),
    *(
        Entry(
            pyrglm.cluster_features,
            label=method,
            options={"method": method},
            output=lambda found, x: np.r_[found.rho, np.sort(np.bincount(found.labels))],
            predicts=False,
            exempt=CLUSTERS,
        )
        for method in ("canonical", "correlation")
    ),
    pca(pyrglm.spca, options=SCALED | {"alpha": 0.01}),
    pca(pyrglm.rspca, options=SCALED | {"alpha": 0.01, "o": 4}, exempt=SKETCH),
    pca(pyrglm.robspca, options=SCALED | {"alpha": 0.05, "gamma": 1.5}, exempt=OUTLIERS),
    pca(pyrglm.enet_spca, options={"k": 2, "para": [25, 15], "use_corr": True}, exempt=FACTORED),
    pca(
        pyrglm.spca_path,
        options=SCALED | {"alpha": [0.1, 0.01]},
        output=lambda path, x: path.fits[1].predict(x),
        exempt=because("It has none of its own, and its fits are those of spca.", "coef"),
    ),
    graph(pyrglm.glasso, options={"rho": 1}, prepare=covariance),
    graph(pyrglm.glassopath, options={"rholist": [0.5, 1]}, prepare=covariance),
    graph(pyrglm.cv_glasso, output=lambda cv, x: cv.partial_correlations(), exempt=GRAPH),
    Entry(
        pyrglm.expand_spline,
        output=lambda it, x: it.expand(x),
        by_column=True,
        exempt=SPLINES,
    ),
    Entry(
        pyrglm.make_x,
        output=lambda it, x: pyrglm.make_x(it, x).xtest,
        by_column=True,
        exempt=TABLES,
    ),
    Entry(
        pyrglm.model_matrix,
        options={"formula": "~ . - 1", "na_action": "na.fail"},
        output=pyrglm.model_matrix,
        by_column=True,
        exempt=TABLES,
    ),
    *(
        score(judging(pyrglm.assess_glmnet, family), family, output=measures)
        for family in ("gaussian", "binomial", "multinomial")
    ),
    score(judging(pyrglm.assess_glmnet, "cox"), "cox", output=measures, exempt=TOTAL),
    score(judging(pyrglm.roc_glmnet, "binomial"), "binomial"),
    score(judging(pyrglm.confusion_glmnet, "multinomial"), "multinomial"),
    score(adapters.survfit, "cox", output=field("surv"), exempt=CURVES),
    score(pyrglm.cindex, "cox", by_column=True, exempt=RANKS),
    score(pyrglm.coxnet_deviance, "cox", options={"beta": np.linspace(-0.5, 0.5, 6)}, exempt=TOTAL),
    score(pyrglm.surv, "gamma", exempt=TIMES),
    *(
        sklearn(model + kind, family, options, exempt=exempt)
        for model, options, exempt in [
            ("Glmnet", {}, {}),
            ("Grpreg", {}, {}),
            ("Sgl", {}, {}),
            ("Additive", {}, BASIS),
            ("Glinternet", {}, FACTORS),
            ("ClusterLasso", FOUND | {"clusters": "canonical"}, {}),
        ]
        for kind, family in [("Regressor", "gaussian"), ("Classifier", "binomial")]
    ),
    sklearn(
        "GlmnetCox",
        "cox",
        exempt=because("scikit-learn refuses it.", "vector forms: sparse series"),
    ),
    sklearn("GlassoCovariance", exempt=GRAPH | because("It models x.", "constant column")),
    sklearn(
        "SpcaTransformer",
        options={"lambda_": "lambda.1se", "scale": True, "nlambda": 3, "lambda_min_ratio": 0.3},
    ),
]
