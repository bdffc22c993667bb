"""A line of the table: any public function behind one set of words."""

import inspect
from functools import cached_property

import numpy as np

from tests.interface.examples import make_data

# The words that tests use for arguments, each with the names that functions have for it.
WORDS = {
    "x": ("x", "s", "train", "data", "newx", "pred"),
    "y": ("y", "newy", "time"),
    "weights": ("weights", "sample_weight"),
    "offset": ("offset",),
    "family": ("family",),
    "group": ("group", "index", "clusters"),
    "lambdas": ("lambda_", "lambdas", "lam_path", "rholist"),
    "length": ("nlambda", "nlam", "n_lambda", "nrho", "nalpha"),
    "ratio": ("lambda_min_ratio", "lambda_min", "min_frac", "min_lam_frac", "rho_min_ratio"),
    "count": ("nfolds", "nfold", "n_folds"),
    "folds": ("foldid", "fold", "cv"),
    **{word: (word,) for word in ("intercept", "kkt_tol", "n_jobs", "progress", "seed")},
    "stratify": ("stratify",),
}
GROUP = np.array([1, 2, 1, 2, 2, 3])
NAMES = list("abcdef")
_CURVES = ("cvm", "cve", "lldiff", "cv_neg_ll", "cv_err")


def full_fit(result):
    """The fit to all rows, inside an estimator or a cross-validation."""
    for name in ("result_", "fit", "glmnet_fit", "glinternet_fit"):
        result = getattr(result, name, result)
    return result


def linear_predictors(result, x):
    """Of a cross-validation, its choice and then its whole path, since it may choose no column."""
    link = {"type": "link"} if "type" in inspect.signature(result.predict).parameters else {}
    eta, fit = result.predict(x, **link), full_fit(result)
    if fit is result:
        return eta
    return np.concatenate(
        [eta[..., None], np.reshape(fit.predict(x, **link), (*eta.shape, -1))], -1
    )


class Entry:
    """`function`, with these `options`, on data of `make_data(family)`.

    What the function takes is read from its signature, and from those that it `passes_to`, less
    the words that it `lacks`. `output(result, x)` gives numbers to compare. It reads new rows x
    unless `predicts` is false, and has an entry for each column of x if `by_column`.
    `exempt` has a reason for each row, or "row: case", that cannot apply.
    """

    def __init__(
        self,
        function,
        family="gaussian",
        label="",
        options=None,
        *,
        passes_to=(),
        lacks=(),
        output=linear_predictors,
        predicts=True,
        by_column=False,
        prepare=np.asarray,
        exempt=None,
    ):
        self.function, self.family, self.options = function, family, options or {}
        self.name = function.__name__
        self.label = "-".join(filter(None, [self.name, family * (family != "gaussian"), label]))
        self.output, self.predicts, self.by_column = output, predicts, by_column
        self.prepare, self.exempt = prepare, exempt or {}
        taken = {name for f in (function, *passes_to) for name in inspect.signature(f).parameters}
        spelt = {word: [name for name in WORDS[word] if name in taken] for word in WORDS}
        self.words = {word: it[0] for word, it in spelt.items() if it and word not in lacks}

    def takes(self, *words):
        return all(word in self.words for word in words)

    def data(self, **shape):
        x, y = make_data(self.family, **shape)
        return np.round(self.prepare(x)), y

    def fit(self, x, y, **given):
        """On a short path. Words that the function has no argument for are left out."""
        usual = {"x": x, "y": y, "group": GROUP, "length": 5, "ratio": 0.02, "count": 3, "seed": 1}

        def spelt(arguments):
            known = {
                key: it for key, it in arguments.items() if key not in WORDS or self.takes(key)
            }
            return {self.words.get(key, key): value for key, value in known.items()}

        return self.function(**spelt(usual) | self.options | spelt(given))

    def numbers(self, result, x):
        """The output, and after it any curve of cross-validation."""
        curves = [getattr(result, name) for name in _CURVES if hasattr(result, name)]
        if not self.takes("y"):  # a likelihood of x, whose level depends on the units
            curves = np.diff(curves) if curves else curves
        return np.asarray(self.output(result, x), float), np.array(curves)

    @cached_property
    def clean(self):
        x, y = self.data()
        return self.numbers(self.fit(x, y), x)

    def assert_optimal(self, result, x, y):
        """Or, where nothing was optimised, finite."""
        assert all(np.isfinite(part).all() for part in self.numbers(result, x))
        if hasattr(result, "verify"):
            data = (x, y) if self.takes("y") else (x,)
            assert result.verify(*data)["kkt"].max(skipna=False) <= 1e-6


def assert_same(found, expected, atol=1e-5):
    """For the `numbers` of two results."""
    np.testing.assert_allclose(found[0], expected[0], atol=atol)
    np.testing.assert_allclose(found[1], expected[1], rtol=atol)
