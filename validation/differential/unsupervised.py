"""Random calls of the graphical lasso and of sparse PCA."""

from dataclasses import replace
from typing import Any

import numpy as np

import pyrglm
from pyrglm import reference
from validation.differential import draws
from validation.differential.call import Call, is_compared
from validation.differential.draws import pick, some_of, sometimes
from validation.spca_problems import factor_data, with_outliers


def glasso_call(seed: int) -> Call:
    """Penalties from 0.003 to 1 on the scale of correlations."""
    rng, n, p = draws.start("glasso", seed)
    p = min(p, 10 if is_compared(seed) else 70)
    x = draws.dense(draws.roughened(rng, draws.any_columns(rng, n, p), rescale=False))
    x[0, np.ptp(x, axis=0) == 0] += 1
    p, spread = x.shape[1], rng.uniform(0.3, 1, (x.shape[1], x.shape[1]))
    scales = 10 ** rng.uniform(-6, 6, pick(rng, [1, p])) if sometimes(rng, 0.3) else np.ones(1)
    s = np.atleast_2d(np.corrcoef(x, rowvar=False)) * np.outer(scales, scales)
    pattern = np.outer(scales, scales) * (spread + spread.T) / 2
    rho = 10 ** rng.uniform(-2, 0) * pick(rng, [scales**2 * np.ones(p), pattern])
    if len(scales) == 1 and sometimes(rng, 0.6):
        rho = rho.max()
    options = some_of(rng, penalize_diagonal=[False]) | some_of(rng, 0.15, approx=[True])
    if np.ndim(rho) == 0 and not is_compared(seed) and sometimes(rng):
        return Call(pyrglm.glassopath, {"s": s}, {"rholist": rho * np.array([1, 2, 5]), **options})
    if p > 2 and sometimes(rng):
        options["zero"] = rng.permutation(p)[: p - p % 2].reshape(-1, 2)

    def objectives(fit: Any) -> tuple[float, float]:
        wi = reference.glasso(s, rho, **options)
        i, j = np.transpose(options.get("zero", np.empty((0, 2), int)))
        wi[i, j] = wi[j, i] = 0
        return _objectives(fit, s, wi=wi)

    return Call(pyrglm.glasso, {"s": s}, {"rho": rho, **options}, {"cvxpy": objectives})


def singular_glasso_call(seed: int) -> Call:
    """Far fewer rows than columns, tiny penalties, scales from 1e-6 to 1e6. Each has a solution."""
    rng = np.random.default_rng(seed)
    p = int(rng.integers(5, 41))
    n = int(rng.integers(2, max(3, p // 2)))
    x = rng.normal(size=(n, p))
    shape, scaling = seed % 4, seed // 4 % 3
    if shape == 1:
        x += 5 * rng.normal(size=(n, 1))
    elif shape == 2:
        x = x.cumsum(axis=1)
    elif shape == 3:
        x[:, 1], x[:, 2] = x[:, 0], x[:, 3] + 1e-7 * x[:, 2]
    # One scale for all; a scale each, with a penalty to match; a scale each and one penalty.
    s = np.cov(x * 10 ** rng.uniform(-6, 6, p if scaling else 1), rowvar=False)
    variances = s.diagonal() if scaling == 1 else np.median(s.diagonal())
    rho = 10 ** rng.uniform(-6, -1) * variances
    return Call(pyrglm.glasso, {"s": s}, {"rho": rho, "penalize_diagonal": rng.random() < 0.5})


def spca_call(seed: int) -> Call:
    """Of `spca`, `rspca` or `robspca`."""
    rng, x, k = _components("spca", seed)
    function = pick(rng, [pyrglm.spca, pyrglm.spca, pyrglm.rspca, pyrglm.robspca])
    options = some_of(rng, 0.8, alpha=[0, 1e-3, 1e-2, 0.1])
    options |= some_of(rng, beta=[1e-2, 1], center=[False], scale=[True])
    if function is pyrglm.rspca:
        return Call(function, {"x": x}, {"k": k, "seed": seed, "o": pick(rng, [2, 20]), **options})
    if function is pyrglm.robspca:
        x = with_outliers(draws.dense(x), seed)
        options["gamma"] = pick(rng, [1, 3]) * (1 if "scale" in options else x.std())

    def objectives(fit: Any) -> tuple[float, float]:
        b = reference.spca_step(draws.dense(x), fit.transform, **options)
        return _objectives(fit, x, loadings=b)

    return Call(function, {"x": x}, {"k": k, **options}, {"cvxpy": objectives})


def enet_spca_call(seed: int) -> Call:
    rng, x, k = _components("enet_spca", seed)
    z = draws.dense(x)
    options = some_of(rng, use_corr=[True])
    gram = len(z) * np.atleast_2d(np.cov(z, rowvar=False))
    top = len(z) if options else gram.diagonal().max()
    if not options and sometimes(rng):
        x, options = gram, {"type": "Gram"}
    options |= some_of(rng, lambda_=[0.01 * top, top])
    if sometimes(rng):
        penalties = {"sparse": "varnum", "para": rng.integers(1, z.shape[1] + 1, k)}
    else:
        penalties = {"para": top * 10 ** rng.uniform(-3, 0, k)}

    def objectives(fit: Any) -> tuple[float, float]:
        b = reference.enet_spca_step(draws.dense(x), fit.transform, fit.penalties, **options)
        return _objectives(fit, x, loadings=b, norms=np.ones(k))

    return Call(pyrglm.enet_spca, {"x": x}, {"k": k, **penalties, **options}, {"cvxpy": objectives})


def _components(model: str, seed: int) -> tuple[np.random.Generator, Any, int]:
    rng, n, p = draws.start(model, seed)
    n, p = min(n, 100), min(p, 60)
    x = factor_data(n, p, 3, seed) if sometimes(rng, 0.5) else draws.any_columns(rng, n, p)
    return rng, draws.roughened(rng, x), min(int(rng.integers(1, 4)), n - 1, p)


def _objectives(fit: Any, data: Any, **theirs: Any) -> tuple[float, float]:
    ours, rival = (each.verify(data)["objective"].item() for each in (fit, replace(fit, **theirs)))
    return ours, rival
