"""Covariance matrices for the graphical lasso: drawn from known graphs, or from R's data."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.sparse import csr_array
from scipy.sparse.linalg import eigsh

import reference_r


def rows_from_graph(kind: str, n: int, p: int, seed: int) -> np.ndarray:
    """Normal rows. Each variable has about 3 neighbours in a "sparse" graph, the 4 nearest in a
    "banded" one, and a fifth of the others in a "dense" one."""
    rng = np.random.default_rng(seed)
    if kind == "banded":
        links = -np.eye(p, k=1) - 0.5 * np.eye(p, k=2)
    else:
        share = {"sparse": 3 / p, "dense": 0.2}[kind]
        links = np.triu(rng.random((p, p)) < share, 1) * rng.choice([-1.0, 1.0], (p, p))
    precision = 0.3 * (links + links.T)
    (least,), _ = eigsh(csr_array(precision), 1, which="SA", v0=rng.random(p), tol=1e-3)
    np.fill_diagonal(precision, 0.2 - least)
    return solve_triangular(np.linalg.cholesky(precision).T, rng.normal(size=(p, n))).T


def correlations(x: np.ndarray) -> np.ndarray:
    """Exactly symmetric, which huge needs to tell them from data."""
    matrix = np.corrcoef(x, rowvar=False)
    return (matrix + matrix.T) / 2


def stock_returns() -> np.ndarray:
    """Daily log returns of 452 stocks of the S&P 500, from huge's `stockdata`."""
    return np.diff(np.log(reference_r.dataset("stockdata", "huge")["data"]), axis=0)


def pitprops() -> np.ndarray:
    """The correlations of 13 measurements of pit props, from elasticnet."""
    return reference_r.dataset("pitprops", "elasticnet")
