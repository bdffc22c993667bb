"""What is not called as `function(x, y)`, or does not predict, put in those terms."""

import inspect
from functools import cache, wraps

import numpy as np

import pyrglm
from tests.interface.examples import arguments_for, make_data


def relax_glmnet(x, y, progress=None, n_jobs=None, **options):
    fit = pyrglm.glmnet(x, y, **options)
    return pyrglm.relax_glmnet(fit, x, y, progress=progress, n_jobs=n_jobs)


def estimator(name):
    """A function that makes the estimator and fits it."""
    kind = getattr(pyrglm.sklearn, name)

    def fit(x, y=None, sample_weight=None, **parameters):
        return kind(**parameters).fit(x, y, sample_weight)

    data = ("x", "y", "sample_weight") if hasattr(kind, "predict") else ("x", "sample_weight")
    names = (*data, *inspect.signature(kind).parameters)
    fit.__name__ = name
    fit.__signature__ = inspect.Signature(
        [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in names]
    )
    return fit


@cache
def _model(family):
    return pyrglm.glmnet(*make_data(family), nlambda=8, **arguments_for(family))


def judging(function, family):
    """The function, with a fit of this family as its object."""
    return wraps(function)(lambda **data: function(_model(family), s=0.02, **data))


def survfit(newx):
    x, y = make_data("cox")
    return _model("cox").survfit(0.02, x, y, newx)


def covariance(x):
    """Definite, and with entries large enough to be rounded."""
    return 8 * np.atleast_2d(np.cov(x, rowvar=False))


def itself(result, x):
    return result


def measures(result, x):
    return np.hstack(list(result.measures.values()))


def field(name):
    return lambda result, x: getattr(result, name)
