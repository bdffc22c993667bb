"""`enet_spca`: the sparse PCA of Zou, Hastie and Tibshirani (2006), as in R's elasticnet."""

from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.inputs.options import choice, flag, number, suggests_arguments, whole_number
from pyrglm.inputs.vectors import as_penalties
from pyrglm.models.running import thread_count
from pyrglm.models.spca.components import adjusted_variances
from pyrglm.models.spca.data import Gram, Rows, read_gram, read_rows
from pyrglm.models.spca.enet_result import EnetSpcaFit
from pyrglm.models.spca.settings import read_stopping
from pyrglm.pca.alternation import Regression, alternate, hold_penalties, unit_columns
from pyrglm.pca.regressions import Counted, Penalised, Ridge
from pyrglm.pca.spectrum import Spectrum, line_lengths, of_eigenpairs
from pyrglm.threads import blas_threads

_MOST_COUNTED_ROUNDS = 2000  # counts need not have a fixed point


@suggests_arguments
def enet_spca(
    x: Any,
    k: int,
    para: Any,
    type: str = "predictor",
    sparse: str = "penalty",
    use_corr: bool = False,
    lambda_: float = 1e-6,
    max_iter: int = 200,
    trace: bool = False,
    eps_conv: float = 1e-3,
    *,
    solver: str = "exact",
    kkt_tol: float = 1e-6,
) -> EnetSpcaFit:
    """Sparse principal components, each with its own penalty or number of variables.

    G is X'X for the centred x, not divided by n - 1, or else x itself. From the first k
    eigenvectors of G, it alternates between the A nearest to G B that has A'A = I, and

        b_j = argmin (a_j - b)' G (a_j - b) + lambda_ |b|^2 + para[j] |b|_1.

    Parameters
    ----------
    x : array, data frame or sparse matrix, shape (n, p) or (p, p)
    k : int
        The number of components.
    para : sequence of k numbers, or one for all
        The l1 penalties, or the numbers of variables.
    type : {"predictor", "Gram"}
        Whether x holds data, or a covariance, correlation or Gram matrix.
    sparse : {"penalty", "varnum"}
        What `para` holds. For a count, each round lowers the penalty until one more variable
        would enter. Variables that tie enter together.
    use_corr : bool
        Whether to scale the data's columns to unit variance.
    lambda_ : float
        The ridge penalty.
    max_iter, eps_conv
        R's limit on the rounds, and its least change in the loadings. They never cut an exact fit
        short; an `eps_conv` under 1e-6 tightens it.
    trace : bool
        Accepted, and has no effect.
    solver : {"exact", "r"}
        "r" stops where R stops.
    kkt_tol : float
        The accuracy of an exact fit, as `verify` measures it.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x = np.repeat(rng.normal(size=(100, 2)) * [3, 2], 3, axis=1) + rng.normal(size=(100, 6))
    >>> fit = pyrglm.enet_spca(x, 2, [3, 3], sparse="varnum")
    >>> (fit.loadings.T != 0).astype(int)
    array([[1, 1, 1, 0, 0, 0],
           [0, 0, 0, 1, 1, 1]])
    """
    stopping = read_stopping(solver, max_iter, eps_conv, kkt_tol, "eps_conv")
    type = choice(type, "type", ("predictor", "Gram"))
    sparse = choice(sparse, "sparse", ("penalty", "varnum"))
    use_corr, lambda_ = flag(use_corr, "use_corr"), number(lambda_, "lambda_", 0)
    data = read_gram(x) if type == "Gram" else read_rows(x, True, use_corr, drop_missing=False)
    matrix = data.matrix if isinstance(data, Gram) else data.x
    k = whole_number(k, "k", 1, min(matrix.shape))
    para = _read_para(para, k, sparse)

    with blas_threads(thread_count(None, matrix)):
        if isinstance(data, Rows):
            spectrum = data.spectrum(k, in_full=True)
        else:
            spectrum = of_eigenpairs(data.values, data.vectors, k)
        assert spectrum.lines is not None
        regressions = _regressions(spectrum, spectrum.lines, para, sparse, lambda_ / spectrum.top)
        goal = stopping.goal(spectrum, min(each.threshold for each in regressions))
        if sparse == "varnum" and not goal.as_r:
            goal = goal._replace(most_steps=max(stopping.max_iter, _MOST_COUNTED_ROUNDS))
        rounds = alternate(spectrum.lines, spectrum.start, regressions, goal)
        if sparse == "varnum" and not (goal.as_r or rounds.finished):
            rounds, regressions = hold_penalties(spectrum.lines, rounds, regressions, goal)
        loadings = unit_columns(rounds.b) + 0.0  # no negative zero
        covariance = loadings.T @ spectrum.times(loadings)

    reached = np.array([2 * spectrum.top * each.threshold for each in regressions])
    shown = f"k={k}, para=[{', '.join(f'{value:g}' for value in para)}], {type=}, {sparse=}"
    fit = EnetSpcaFit(
        call=f"enet_spca(x, {shown}{', solver=' + repr('r') if goal.as_r else ''})",
        loadings=loadings,
        transform=rounds.a,
        center=isinstance(data, Rows) and data.center,
        scale=isinstance(data, Rows) and data.scale,
        feature_names=data.names,
        solver=stopping.solver,
        n_iter=rounds.taken,
        converged=rounds.finished,
        norms=np.einsum("ij,ij->j", loadings, rounds.b),
        pev=adjusted_variances(loadings, covariance) / spectrum.trace,
        var_all=data.trace,
        penalties=para if sparse == "penalty" else reached,
        type=type,
        k=k,
        para=para,
        sparse=sparse,
        lambda_=lambda_,
    )
    if not fit.converged:
        is_cycle = rounds.taken < goal.most_steps
        what = "These counts send the fit round a cycle. It" if is_cycle else "The fit"
        stopping.warn_unfinished(what, fit.n_iter, fit._check(data)[0])
    return fit


def _read_para(para: Any, k: int, sparse: str) -> Floats:
    values = as_penalties(para, "para")
    if len(values) not in (1, k):
        raise ValueError(f"para has {len(values)} values, but there are {k} components.")
    if sparse == "varnum" and (values % 1).any():
        raise ValueError(f"With sparse='varnum', para must hold whole numbers, not {values}.")
    return np.resize(values, k)


def _regressions(
    spectrum: Spectrum, lines: Floats, para: Floats, sparse: str, ridge: float
) -> list[Regression]:
    lengths = line_lengths(lines)

    def regression(value: float) -> Regression:
        if sparse == "varnum" and value < np.count_nonzero(lengths > 1e-14):
            return Counted(lines, lengths, ridge, max(1, int(value)))
        if sparse == "penalty" and value:
            return Penalised(lines, lengths, ridge, value / (2 * spectrum.top))
        return Ridge(lines, spectrum.values, ridge)

    return [regression(value) for value in para.tolist()]
