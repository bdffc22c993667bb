"""The arguments of the cluster lassos, and which solver each method takes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.inputs.columns import in_column_order
from pyrglm.inputs.frames import list_some
from pyrglm.inputs.groups import Grouping, read_groups
from pyrglm.inputs.options import choice, flag, number
from pyrglm.models.cluster.features import find_clusters
from pyrglm.models.cluster.features_result import FeatureClusters
from pyrglm.models.cluster.problem import Problem, Solver
from pyrglm.models.cluster.representatives import representative_lasso
from pyrglm.models.cluster.ridged import ridged_group_lasso
from pyrglm.models.cluster.second_stage import end_to_end, second_stages
from pyrglm.models.groups.data import GroupData, read_data
from pyrglm.models.groups.grid import Grid, read_grid
from pyrglm.models.groups.path import Advance, GroupPath
from pyrglm.models.groups.run import read_run
from pyrglm.warn import warn

METHODS = ("crl+lasso", "crl", "cgl", "ridged-cgl", "cugl", "csgl")
_FAMILIES = ("gaussian", "binomial", "poisson", "cox")
ONLY_FOR = {"alpha": "csgl", "ridge": "ridged-cgl", "cluster_lambda": "crl+lasso"}
_DEFAULT_ALPHA = 0.95


class ClusterModel:
    """A call of `cluster_lasso` or `cv_cluster_lasso`, checked. `solve` comes before the folds."""

    first_stage: GroupPath | None = None
    ridges: Floats | None = None
    signs: Floats | None = None

    def __init__(self, name: str, arguments: Mapping[str, Any]) -> None:
        self.method = choice(arguments["method"], "method", METHODS)
        for key, method in ONLY_FOR.items():
            if arguments[key] is not None and self.method != method:
                raise ValueError(f"{key} is for method={method!r}, not {self.method!r}.")
        alpha = _DEFAULT_ALPHA if arguments["alpha"] is None else arguments["alpha"]
        self.alpha = number(alpha, "alpha", 0, 1) if self.method == "csgl" else None
        self._ridge = None if (ridge := arguments["ridge"]) is None else number(ridge, "ridge", 0)
        self.standardize = flag(arguments["standardize"], "standardize")
        family = choice(arguments["family"], "family", _FAMILIES)
        rows = arguments["x"], arguments["y"], family, arguments["weights"], arguments["offset"]
        self.data = data = read_data(*rows).loaded("A cluster lasso")
        self.clustering, self.grouping = _read_clusters(
            arguments["clusters"], data, arguments["n_jobs"]
        )
        n, clusters = int(np.count_nonzero(data.weights)), len(self.grouping.levels)
        width = clusters if self.method == "crl" else data.x.shape[1]
        self._grid = _read_grid(arguments, "nlambda", "lambda_", n < width)
        self._first_grid = _read_grid(arguments, "n_cluster_lambda", "cluster_lambda", n < clusters)
        steps = self._grid.length * (self._first_grid.length if self.method == "crl+lasso" else 1)
        self.run = read_run(name, steps, arguments)

    def solve(self, advance: Advance) -> GroupPath:
        problem, kkt_tol = Problem(self.data, self.grouping, self.standardize), self.run.kkt_tol
        if self.method != "crl+lasso":
            solver = self._solver(problem, self._grid.length, True)
            return solver.trace(self._grid.lambdas(solver.lambda_max), kkt_tol, advance)
        solver = self._solver(problem, self._first_grid.length, True)
        first = solver.trace(self._first_grid.lambdas(solver.lambda_max), kkt_tol, None)
        lambdas = self._grid.lambdas(problem.lasso(1).lambda_max)
        paths = second_stages(problem, first, lambdas, kkt_tol, advance)
        self.first_stage, shortest = first, min((len(path.lambda_) for path in paths), default=0)
        return end_to_end(first, paths, lambdas[:shortest], len(paths))

    def solve_fold(self, training: GroupData, full: GroupPath, advance: Advance) -> GroupPath:
        """The clusters stay. The scales, the representatives and the ridges are the fold's own."""
        problem, kkt_tol = Problem(training, self.grouping, self.standardize), self.run.kkt_tol
        if self.first_stage is None:
            return self._solver(problem, len(full.lambda_)).trace(full.lambda_, kkt_tol, advance)
        count = len(self.first_stage.lambda_)
        first = self._solver(problem, count).trace(self.first_stage.lambda_, kkt_tol, None)
        lambdas = full.lambda_[: len(full.lambda_) // count]
        paths = second_stages(problem, first, lambdas, kkt_tol, advance)
        return end_to_end(first, paths, lambdas, count)

    def _solver(self, problem: Problem, length: int, is_full: bool = False) -> Solver:
        """That of the method, or of its first stage."""
        if self.method == "cgl":
            return problem.orthonormal_group(length)
        if self.method in ("cugl", "csgl"):
            return problem.sparse_group(length, self.alpha or 0.0, np.sqrt(problem.sizes))
        if self.method == "ridged-cgl":
            solver, ridges = ridged_group_lasso(problem, length, self._ridge)
            if is_full:
                self.ridges = ridges
            return solver
        # Clustering ignores signs, so it can put together columns that the user never would.
        solver, signs, cancels = representative_lasso(problem, length, self.clustering is not None)
        if is_full and (signs < 0).any():
            self.signs = signs
        if is_full and cancels.any():
            warn(
                "Negatively correlated columns largely cancel in the mean that represents them, "
                f"in these clusters: {list_some(self.grouping.levels[cancels].tolist())}. Change "
                "the signs of some, or use method='csgl', which takes no means."
            )
        return solver


def _read_clusters(
    value: Any, data: GroupData, n_jobs: Any
) -> tuple[FeatureClusters | None, Grouping]:
    if value is None:
        value = find_clusters(data.matrix, data.columns, data.shares, n_jobs)
    clustering = value if isinstance(value, FeatureClusters) else None
    if clustering is not None:
        value, names = clustering.labels, clustering.feature_names
        if names is not None and data.columns is not None and names != data.columns:
            value = in_column_order(value, list(names), "clusters", data.columns)
    return clustering, read_groups(value, "clusters", data.columns, data.x.shape[1])


def _read_grid(arguments: Mapping[str, Any], count: str, values: str, is_wide: bool) -> Grid:
    """`count` and `values` name the arguments. The default ratio is glmnet's."""
    return read_grid(arguments, count, "lambda_min_ratio", values, 0.01 if is_wide else 1e-4)
