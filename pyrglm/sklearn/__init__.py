"""pyrglm's models as scikit-learn estimators. Each works at one lambda, given or chosen.

Parameters
----------
lambda_ : float, "lambda.min" or "lambda.1se"
    The strength of the penalty, or the rule by which cross-validation chooses it.
cv : int, splitter, list of (train, test) pairs, or labels of shape (n,)
    The folds. Drawn ones spread the classes or the events evenly.
random_state : int, RandomState or None
    The seed of drawn folds.
nlambda, lambda_min_ratio
    The number of lambdas to choose from, and the last of them over the first.
kkt_tol, n_jobs
    As in the functions: the accuracy, here 1e-8 by default, and the most threads, by default
    every core.

Attributes
----------
best_lambda_ : float
    The lambda in use.
result_
    What the function returned, with its plots and `verify`. Where classes are fitted apart,
    these two have an entry for each.
coef_, intercept_
    Of the models that are linear in X.
n_features_in_, feature_names_in_, classes_
    As in scikit-learn.
"""

try:
    from sklearn.utils.validation import validate_data  # noqa: F401
except ImportError as error:
    raise ImportError(
        "The estimators need scikit-learn 1.6 or later, which is pyrglm's extra 'sklearn': run "
        '`pip install -U scikit-learn`, or `pip install ".[sklearn]"` in the pyrglm source folder.'
    ) from error

from pyrglm.sklearn.additive import AdditiveClassifier, AdditiveRegressor
from pyrglm.sklearn.clusters import ClusterLassoClassifier, ClusterLassoRegressor
from pyrglm.sklearn.covariance import GlassoCovariance
from pyrglm.sklearn.cox import GlmnetCox
from pyrglm.sklearn.elastic_net import GlmnetClassifier, GlmnetRegressor
from pyrglm.sklearn.groups import GrpregClassifier, GrpregRegressor, SglClassifier, SglRegressor
from pyrglm.sklearn.interactions import GlinternetClassifier, GlinternetRegressor
from pyrglm.sklearn.sparse_pca import SpcaTransformer

__all__ = [
    "AdditiveClassifier",
    "AdditiveRegressor",
    "ClusterLassoClassifier",
    "ClusterLassoRegressor",
    "GlassoCovariance",
    "GlinternetClassifier",
    "GlinternetRegressor",
    "GlmnetClassifier",
    "GlmnetCox",
    "GlmnetRegressor",
    "GrpregClassifier",
    "GrpregRegressor",
    "SglClassifier",
    "SglRegressor",
    "SpcaTransformer",
]
