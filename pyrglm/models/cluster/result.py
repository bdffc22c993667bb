"""The result of `cluster_lasso`."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.inputs.options import whole_number
from pyrglm.models.cluster.features_result import FeatureClusters
from pyrglm.models.cluster.model import ClusterModel
from pyrglm.models.cluster.second_stage import kept_clusters
from pyrglm.models.cluster.verify import ClusterCheck
from pyrglm.models.coefficients import Coefficients
from pyrglm.models.groups.data import GroupData
from pyrglm.models.groups.path import GroupPath
from pyrglm.models.groups.path_fit import PathFit, shared_fields
from pyrglm.results.tables import Summary, format_column, heading

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class ClusterLassoFit(PathFit):
    """L solutions of a cluster lasso, for p variables in q clusters. It is immutable.

    "crl+lasso" has a path of lambdas for each solution of its first stage, and these paths lie
    end to end. `second_stage` picks one.

    Attributes
    ----------
    a0 : array, shape (L,)
    beta : array, shape (p, L)
        On the scale of x. Cox's `a0` only centres the linear predictor.
    lambda_, lambdas : array, shape (L,)
        Two names for each solution's penalty; for "crl+lasso", that of the lasso.
    cluster_lambda : array of shape (L,), or None
        For "crl+lasso", each solution's penalty in the first stage.
    first_stage : ClusterLassoFit or None
        For "crl+lasso", the "crl" fit that chose the clusters.
    clusters : array, shape (p,)
        Each column's label.
    clustering : FeatureClusters or None
        What the labels came from, unless they were given as such.
    ridge : array of shape (q,), or None
        For "ridged-cgl", each cluster's ridge, in the order of the sorted labels.
    signs : array of shape (p,), or None
        For "crl" and "crl+lasso", each column's sign in its cluster's mean, unless all are 1.
    method, family, alpha, standardize, weights, offset
        The checked arguments.
    df, ngroups : array, shape (L,)
        The numbers of non-zero coefficients and of their clusters.
    kkt : array, shape (L,)
        The accuracy that the solver reached; `verify` recomputes it independently.
    stop_reason : {"complete", "not converged"}
    classnames : array or None
        For binomial, the two classes. The second is modelled.
    feature_names : tuple or None
    nobs : int
    """

    method: str
    standardize: bool
    clustering: FeatureClusters | None
    alpha: float | None = None
    ridge: Floats | None = None
    first_stage: "ClusterLassoFit | None" = None
    signs: Floats | None = None

    @property
    def family(self) -> str:
        return self._family

    @property
    def clusters(self) -> np.ndarray:
        return self.index

    @property
    def lambda_(self) -> Floats:
        return self.lambdas

    @property
    def cluster_lambda(self) -> Floats | None:
        return None if self.first_stage is None else self.first_stage.lambdas.repeat(self._length)

    @property
    def a0(self) -> Floats:
        return self._solutions.a0

    def second_stage(self, k: int) -> "ClusterLassoFit":
        """For "crl+lasso", the path that follows solution k of `first_stage`, as a fit."""
        if self.first_stage is None:
            raise ValueError(f"Only method='crl+lasso' has a second stage, not {self.method!r}.")
        k = whole_number(k, "k", 0, self._paths - 1)
        part = self._part(k * self._length, self._length)
        return replace(part, first_stage=self.first_stage._part(k, 1))

    def plot(self, *arguments: Any, **options: Any) -> "Axes":
        """Draw each coefficient along the path, with a colour for each cluster.

        The arguments are `label`, `sign_lambda`, `ax`, `main`, `xlab`, `ylab` and properties of
        lines, as for `SglFit.plot`. For "crl+lasso" it draws the last path; for another, call
        `second_stage(k).plot()`.
        """
        path = self if self._paths == 1 else self.second_stage(self._paths - 1)
        return PathFit.plot(path, *arguments, **options)

    @property
    def _paths(self) -> int:
        return 1 if self.first_stage is None else len(self.first_stage.lambdas)

    @property
    def _length(self) -> int:
        """Of one path."""
        return len(self.lambdas) // self._paths

    def _part(self, start: int, count: int) -> "ClusterLassoFit":
        at = np.arange(start, start + count)
        a0, columns, values = self._take(at)
        used = values.any(axis=1)
        solutions = Coefficients(a0, columns[used], values[used])
        return replace(self, lambdas=self.lambdas[at], kkt=self.kkt[at], _solutions=solutions)

    def _check(self, data: GroupData) -> tuple[Floats, Floats]:
        check = ClusterCheck(data, self._grouping, self.standardize)
        path = self._solutions, self.lambdas
        if (first := self.first_stage) is not None:
            kept = kept_clusters(first._solutions, self._grouping).repeat(self._length, axis=0)
            kkt, objective = check.lasso_within(*path, kept)
            before = check.representatives(first._solutions, first.lambdas, self.signs)[0]
            return np.maximum(kkt, before.repeat(self._length)), objective
        if self.ridge is not None:
            return check.ridged_group(*path, self.ridge)
        if self.method == "crl":
            return check.representatives(*path, self.signs)
        if self.method == "cgl":
            return check.orthonormal_group(*path)
        return check.sparse_group(*path, self.alpha or 0.0)

    def _summary(self) -> Summary:
        if self.first_stage is None or self._paths == 1:
            summary = super()._summary()
            summary.columns["Clusters"] = summary.columns.pop("Groups")
            if (first := self.first_stage) is not None:
                summary.heading.append(
                    f"Clusters kept at cluster lambda {first.lambdas[0]:.4g}: {first.ngroups[0]}"
                )
            return summary
        length, starts = self._length, range(0, len(self.lambdas), self._length)
        columns = {
            "Cluster lambda": format_column(self.first_stage.lambdas.tolist(), 4),
            "Clusters kept": [str(count) for count in self.first_stage.ngroups],
            "Most nonzero": [str(count) for count in self.df.reshape(-1, length).max(axis=1)],
            "Positions": [f"{start}-{start + length - 1}" for start in starts],
        }
        note = (
            f"Each row is a lasso path from lambda {self.lambdas[0]:.4g} to "
            f"{self.lambdas[-1]:.4g}; second_stage(row) gives it."
        )
        lines = heading(self.call, self._family, self.classnames) + self.formula_heading
        return Summary(lines, [str(k) for k in range(self._paths)], columns, [note])


def make_fit(model: ClusterModel, path: GroupPath) -> ClusterLassoFit:
    first = None if model.first_stage is None else _fit_of(model, "crl", model.first_stage, None)
    return _fit_of(model, model.method, path, first)


def _fit_of(
    model: ClusterModel, method: str, path: GroupPath, first: ClusterLassoFit | None
) -> ClusterLassoFit:
    options = "" if model.alpha is None else f", alpha={model.alpha:g}"
    options += "" if model.standardize else ", standardize=False"
    call = f"cluster_lasso(x, y, method={method!r}, family={model.data.family!r}{options})"
    return ClusterLassoFit(
        **shared_fields(call, model.data, model.grouping, path, np.arange(len(path.lambda_))),
        method=method,
        standardize=model.standardize,
        clustering=model.clustering,
        alpha=model.alpha,
        ridge=model.ridges,
        first_stage=first,
        signs=model.signs,
    )
