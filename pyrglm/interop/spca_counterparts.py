"""The counterparts of the sparse PCA functions in R. The loadings are compared, up to sign."""

from dataclasses import replace
from typing import Any

import numpy as np

import reference_r
from pyrglm.arrays import Floats
from pyrglm.inputs.options import reject_unknown
from pyrglm.inputs.values import as_dense_numbers
from pyrglm.interop.counterpart import Counterpart, Path
from pyrglm.models.spca.components import Components
from pyrglm.models.spca.data import Gram
from pyrglm.models.spca.enet_result import EnetSpcaFit
from pyrglm.models.spca.result import SpcaFit
from pyrglm.models.spca.verify import report
from pyrglm.pca.descent import soft
from pyrglm.pca.spectrum import polar

_PLAIN_STEPS = 20  # of R's, for each of pyrglm's
_LEAST_STEPS = 5000
_SETTLING_ROUNDS = 200


def spca(fit: SpcaFit, x: Any, y: Any, **given: Any) -> Counterpart:
    _refuse_others(y, given)
    rows, notes = fit._reread(x), []
    dense, matrix = rows.dense(), as_dense_numbers(rows.x, "x")
    options: dict[str, Any] = {"k": fit.loadings.shape[1], "alpha": fit.alpha, "beta": fit.beta}
    options |= {"center": fit.center is not False, "scale": fit.scale is not False}
    if fit.weights is not None:
        matrix = dense
        options |= {"center": False, "scale": False}
        notes.append("R's spca takes no weights, so its rows were multiplied by their roots.")
    if fit.sketch_basis is not None:
        dense = matrix = fit.sketch_basis.T @ dense
        options |= {"center": False, "scale": False}
        notes.append("R's spca was given this fit's sketch, in place of a new random one.")
    limits = {"max_iter": max(_PLAIN_STEPS * fit.n_iter, _LEAST_STEPS)} | dict(
        reference_r.SPCA_UNSTOPPED
    )

    def run(converged: bool) -> reference_r.RResult:
        arguments: dict[str, Any] = options | (limits if converged else {})
        if fit.gamma is None:
            return reference_r.spca(matrix, **arguments)
        return reference_r.robspca(matrix, **arguments, gamma=fit.gamma)

    def judge(loadings: Floats) -> Any:
        """With the best A for these loadings."""
        b, a = loadings[..., 0], fit.transform
        scores, clean = dense @ b, dense
        for _ in range(1 if fit.gamma is None else _SETTLING_ROUNDS):
            if fit.gamma is not None:
                clean = dense - soft(dense - scores @ a.T, fit.gamma)
            a = polar(clean.T @ scores)[0]
        kkt, objective = replace(fit, loadings=b, transform=a)._check(rows)
        return report(kkt=kkt, objective=objective)

    return _counterpart("sparsepca", fit, fit.alpha, run, judge, notes)


def enet_spca(fit: EnetSpcaFit, x: Any, y: Any, **given: Any) -> Counterpart:
    _refuse_others(y, given)
    data = fit._reread(x)
    matrix = data.matrix if isinstance(data, Gram) else as_dense_numbers(data.x, "x")
    options: dict[str, Any] = {"type": fit.type, "sparse": fit.sparse, "lambda_": fit.lambda_}
    options["use_corr"] = fit.scale is not False
    limits = dict(reference_r.ENET_SPCA_CONVERGED)
    if not fit.converged and fit.solver == "exact":  # R would go round the same cycle
        limits["max_iter"] = fit.n_iter

    def run(converged: bool) -> reference_r.RResult:
        arguments: dict[str, Any] = options | (limits if converged else {})
        return reference_r.enet_spca(matrix, fit.k, fit.para, **arguments)

    def judge(loadings: Floats) -> Any:
        """R gives neither A nor the lengths of B's columns, so the best ones are found."""
        unit, norms = loadings[..., 0], np.where(fit.norms > 0, fit.norms, 1.0)
        image, cost = data.gram_times(unit), fit.penalties * np.abs(unit).sum(axis=0) / 2
        curvature = np.where(unit.any(axis=0), (unit * image).sum(axis=0) + fit.lambda_, 1.0)
        for _ in range(_SETTLING_ROUNDS):
            a = polar(image * norms)[0]
            norms = np.maximum((image * a).sum(axis=0) - cost, 0) / curvature
        kkt, objective = replace(fit, loadings=unit, norms=norms, transform=a)._check(data)
        return report(kkt=kkt, objective=objective)

    return _counterpart("elasticnet", fit, fit.para[0], run, judge, [])


def _counterpart(
    package: str, fit: Components, penalty: float, run: Any, judge: Any, notes: list[str]
) -> Counterpart:
    def path(result: Any) -> Path:
        loadings = result.loadings.reshape(fit.loadings.shape)
        signs = np.where((loadings * fit.loadings).sum(axis=0) < 0, -1.0, 1.0)
        return Path(np.array([penalty]), (loadings * signs)[..., None])

    return Counterpart(package, path(fit), run, path, judge, notes)


def _refuse_others(y: Any, given: dict[str, Any]) -> None:
    reject_unknown(given, (), "compare_with_r")
    if y is not None:
        raise TypeError("Sparse PCA has no response, so compare_with_r takes x alone.")
