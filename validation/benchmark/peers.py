"""Times one Python peer on one saved problem, in a process and an environment of its own.

Usage: python -m validation.benchmark.peers PEER FOLDER. It imports nothing from pyrglm.
"""

import json
import signal
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from validation.benchmark.timing import fastest


class Job(NamedTuple):
    family: str
    alpha: float
    folds: int
    cap_seconds: float


class Standardised(NamedTuple):
    """glmnet's problem in the form that the peers solve. A sparse z is scaled but not centred."""

    z: Any
    z_mean: np.ndarray
    y: np.ndarray
    lambdas: np.ndarray


# A peer returns its lambdas (k,), intercepts (k,) and coefficients (p, k).
Solution = tuple[np.ndarray, np.ndarray, Any]


def has_solver(peer: str, family: str, alpha: float, folds: int) -> bool:
    """scikit-learn has no Poisson lasso, and its logistic CV changes lambda from fold to fold."""
    if peer == "adelie" or family == "gaussian":
        return True
    return not folds and (family == "binomial" or alpha == 0)


def _adelie(job: Job, data: Standardised) -> Solution:
    import adelie

    z = data.z
    if sparse.issparse(z):
        z = adelie.matrix.sparse(sparse.csc_matrix(z))
    glm = getattr(adelie.glm, job.family)(data.y)
    options = {"alpha": job.alpha, "early_exit": False, "progress_bar": False}
    if job.folds:
        grid = {
            "min_ratio": data.lambdas[-1] / data.lambdas[0],
            "lmda_path_size": len(data.lambdas),
        }
        adelie.cv_grpnet(z, glm, n_folds=job.folds, seed=1, **grid, **options)
    state = adelie.grpnet(z, glm, lmda_path=data.lambdas, **options)
    return state.lmdas, state.intercepts, state.betas.T


def _scikit_learn(job: Job, data: Standardised) -> Solution:
    from sklearn import linear_model

    z, z_mean, y, lambdas = data
    n, p = z.shape
    if job.family == "gaussian" and job.folds:
        model = linear_model.ElasticNetCV(
            l1_ratio=job.alpha, alphas=lambdas, cv=job.folds, copy_X=False
        ).fit(z, y)
        return np.array([model.alpha_]), np.array([model.intercept_]), model.coef_[:, None]
    if job.family == "gaussian":
        centred = y - y.mean()
        if job.alpha == 0:  # one response per lambda shares a single Gram or kernel matrix
            responses = np.tile(centred[:, None], len(lambdas))
            beta = linear_model.ridge_regression(z, responses, n * lambdas).T
        else:
            centring = {"X_offset": z_mean, "X_scale": np.ones(p)} if sparse.issparse(z) else {}
            _, beta, _ = linear_model.enet_path(
                z, centred, l1_ratio=job.alpha, alphas=lambdas, copy_X=False, **centring
            )
        return lambdas, y.mean() - z_mean @ beta, beta

    if job.family == "binomial":
        solver = "saga" if job.alpha else "lbfgs"
        model = linear_model.LogisticRegression(l1_ratio=job.alpha, solver=solver, warm_start=True)
        steps = [{"C": 1 / (n * value)} for value in lambdas]
    else:
        model = linear_model.PoissonRegressor(warm_start=True)
        steps = [{"alpha": value} for value in lambdas]
    z = z.tocsr() if sparse.issparse(z) else np.ascontiguousarray(z)
    fits = (model.set_params(**step).fit(z, y) for step in steps)
    solutions = np.array([np.append(fit.intercept_, fit.coef_) for fit in fits])
    return lambdas, solutions[:, 0], solutions[:, 1:].T


SOLVERS: dict[str, Callable[[Job, Standardised], Solution]] = {
    "adelie": _adelie,
    "sklearn": _scikit_learn,
}


def _whole_call(peer: str, job: Job, x: Any, y: np.ndarray, lambdas: np.ndarray) -> Solution:
    """Standardise as glmnet does, fit, and return to the scale of x."""
    mean = x.mean(axis=0)
    if sparse.issparse(x):
        scale = np.sqrt(x.power(2).mean(axis=0) - mean**2)
        scale[scale == 0] = 1
        centre = np.zeros_like(mean)
        z = sparse.csc_array(
            (x.data / np.repeat(scale, np.diff(x.indptr)), x.indices, x.indptr), x.shape
        )
    else:
        centre, z = mean, np.subtract(x, mean, order="F")
        scale = np.sqrt(np.einsum("ij,ij->j", z, z) / len(z))
        z /= scale
    y_scale = y.std() if job.family == "gaussian" else 1.0
    data = Standardised(z, (mean - centre) / scale, y / y_scale, lambdas / y_scale)
    fitted_lambdas, intercepts, b = SOLVERS[peer](job, data)
    beta = sparse.diags_array(y_scale / scale) @ b
    return y_scale * fitted_lambdas, y_scale * intercepts - centre @ beta, beta


def main(peer: str, folder: Path) -> None:
    job = Job(**json.loads((folder / "job.json").read_text()))
    saved = np.load(folder / "data.npz")
    x = saved["x"] if "x" in saved else sparse.csc_array(sparse.load_npz(folder / "x.npz"))
    call = partial(_whole_call, peer, job, x, saved["y"], saved["lambdas"])
    __import__({"adelie": "adelie", "sklearn": "sklearn.linear_model"}[peer])  # not timed
    warnings.simplefilter("ignore")  # a failure to converge shows in the accuracy

    def capped_call() -> Solution:
        signal.setitimer(signal.ITIMER_REAL, job.cap_seconds)  # SIGALRM ends this process
        return call()

    seconds, (lambdas, a0, beta) = fastest(capped_call)
    signal.setitimer(signal.ITIMER_REAL, 0)
    beta = beta.toarray() if sparse.issparse(beta) else beta
    np.savez(folder / f"{peer}.npz", seconds=seconds, lambda_=lambdas, a0=a0, beta=beta)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
