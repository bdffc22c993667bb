"""`spca` as a transformer."""

from dataclasses import replace
from typing import Any, Self

from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from pyrglm.arrays import Floats
from pyrglm.inputs.frames import require_same_index
from pyrglm.inputs.matrices import as_new_matrix
from pyrglm.models.spca.fit import spca
from pyrglm.models.spca.path import spca_path
from pyrglm.models.spca.tuning import held_out_curve
from pyrglm.selection import no_response
from pyrglm.sklearn.base import Estimator, parameters


@parameters
class SpcaTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """Sparse principal components, with the objective of `pyrglm.spca`.

    Cross-validation scores how well held-out rows are rebuilt from their components.
    "lambda.min" is therefore close to plain PCA, and "lambda.1se" is sparser.

    Parameters
    ----------
    lambda_, cv, random_state, kkt_tol, nlambda, lambda_min_ratio
        As `pyrglm.sklearn` describes. `spca` calls lambda `alpha`, and its default is kept.
    n_components : int or None
        At most min(n, p), which None asks for.
    beta, center, scale
        As in `spca`.

    Attributes
    ----------
    components_ : array, shape (k, p)
        The loadings, for the centred and scaled X. They are not of unit length.
    n_components_ : int
    explained_variance_ratio_ : array, shape (k,)
        What each component adds to those before it.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x = np.repeat(rng.normal(size=(100, 2)) * [3, 2], 3, axis=1) + rng.normal(size=(100, 6))
    >>> (SpcaTransformer(lambda_=0.01).fit(x).components_ != 0).astype(int)
    array([[1, 1, 1, 0, 0, 0],
           [0, 0, 0, 1, 1, 1]])
    """

    lambda_: float | str = 1e-4
    nlambda: int = 20
    lambda_min_ratio: float = 1e-3
    n_components: int | None = 2
    beta: float = 1e-4
    center: bool = True
    scale: bool = False

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fit to X of shape (n, p). A row of weight 2 counts as two rows, and y is ignored."""
        x = self._start(X)
        require_same_index(X=x, sample_weight=sample_weight)
        matrix = as_new_matrix(x, "X", self._names, x.shape[1])  # `spca` would drop rows with NaN
        options = self._options("beta", "center", "scale", "kkt_tol")
        options["k"] = self.n_components
        if (alpha := self._given_lambda()) is not None:
            fit = spca(matrix, alpha=alpha, weights=sample_weight, **options)
        else:
            folds = no_response.draw_folds(matrix, **self._folds(no_response.RULE))
            grid: Any = {"nalpha": self.nlambda, "alpha_min_ratio": self.lambda_min_ratio}
            path = spca_path(matrix, weights=sample_weight, **options, **grid)
            fit = path.fits[held_out_curve(matrix, path, folds, options).choose()[self._rule()]]
        if self._names is not None:
            fit = replace(fit, feature_names=self._names)
        self.components_, self.n_components_ = fit.loadings.T, fit.loadings.shape[1]
        self._projection = fit._projection()
        return self._finish(fit, fit.alpha)

    def transform(self, X: Any) -> Floats:
        """The scores, shape (m, k)."""
        x = as_new_matrix(self._new_x(X), "X", self._names, self.n_features_in_)
        return self._projection.scores(x)

    def inverse_transform(self, X: Any) -> Floats:
        """Rows of shape (m, p), rebuilt from scores of shape (m, k)."""
        self._require_fit()
        fit = self.result_
        rows = as_new_matrix(X, "X", None, self.n_components_) @ fit.transform.T
        return (rows if fit.scale is False else rows * fit.scale) + fit.center

    @property
    def explained_variance_ratio_(self) -> Floats:
        self._require_fit()
        return self.result_.pev

    @property
    def _n_features_out(self) -> int:
        self._require_fit()
        return self.n_components_
