"""Random calls of the models with groups of columns."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

import pyrglm
from pyrglm.arrays import Floats, Ints
from pyrglm.models.cluster.model import METHODS
from pyrglm.reference import ReferencePath
from pyrglm.reference.cluster import cluster_terms
from pyrglm.reference.group_lasso import grpreg_path
from pyrglm.reference.group_terms import GroupTerms
from pyrglm.reference.grpreg_terms import grpreg_terms
from pyrglm.reference.interactions import InteractionProblem
from pyrglm.reference.sparse_group import sgl_terms, stand_gl_terms
from validation.differential import draws
from validation.differential.call import Call, Rival, compared_step, is_compared, without
from validation.differential.draws import pick, some_of, sometimes

PENALTIES = ("grLasso", "grMCP", "grSCAD", "gel", "cMCP")

_FAMILIES = ("gaussian", "binomial", "poisson", "cox")
_TYPES = {"linear": "gaussian", "ridge": "gaussian", "logit": "binomial", "cox": "cox"}
_STEPS = (3, 10, 20, 100)


def grpreg_call(families: Sequence[str], penalties: Sequence[str], seed: int) -> Call:
    """Of `grpreg`, `grpsurv` or `gbridge`."""
    rng, n, p = draws.start(families[0] + penalties[0], seed)
    family, penalty = (
        pick(rng, families),
        pick(rng, penalties[:1] if is_compared(seed) else penalties),
    )
    x, y, group, options = _grouped(rng, n, p, family)
    if p > 3 and sometimes(rng, 0.3):
        group[rng.choice(p, pick(rng, [1, 2]), replace=False)] = 0
    multipliers = rng.uniform(0.3, 3, len(set(group) - {0}))
    gamma = rng.uniform(0.3, 0.8) if penalty == "gBridge" else rng.uniform(2.5, 8)
    options |= some_of(rng, alpha=[0.2, 0.9], group_multiplier=[multipliers], gamma=[gamma])
    options |= {"group": group, "penalty": penalty, "family": family.replace("mg", "g")}
    path = {"nlambda": pick(rng, _STEPS)}
    path |= some_of(rng, 0.15, lambda_=[draws.lambdas(rng)], lambda_min=[0.2, 0.01])

    def stated(fit: Any) -> tuple[GroupTerms, ReferencePath]:
        terms = grpreg_terms(x, y, **options)
        return terms.groups, terms.stacked(grpreg_path(fit, family))

    rivals = _by_cvxpy(stated) if penalty == "grLasso" and "alpha" not in options else {}
    if penalty == "gBridge":
        return Call(pyrglm.gbridge, {"x": x, "y": y}, without(options, "penalty") | path)
    if family == "cox":
        return Call(pyrglm.grpsurv, {"x": x, "y": y}, without(options, "family") | path, rivals)
    return Call(pyrglm.grpreg, {"x": x, "y": y}, options | path, rivals)


def sgl_call(seed: int) -> Call:
    rng, n, p = draws.start("sgl", seed)
    kind = pick(rng, ["linear", "logit", "cox"])
    x, y, index, options = _grouped(rng, n, p, _TYPES[kind])
    options |= {"index": index, "type": kind, "alpha": pick(rng, [0, 0.3, 0.95, 1])}
    options |= some_of(rng, standardize=[False], cox_ties=["efron"])
    path = {"nlam": pick(rng, _STEPS)} | some_of(rng, min_frac=[0.005])
    path |= some_of(rng, 0.15, lambdas=[draws.lambdas(rng, n**-0.5)])

    def stated(fit: Any) -> tuple[GroupTerms, ReferencePath]:
        table = np.reshape(np.asarray(fit.coef()), (-1, len(fit.lambdas)))
        return sgl_terms(x, y, **options), ReferencePath(fit.lambdas, table[0], table[-p:])

    return Call(pyrglm.sgl, {"x": x, "y": y}, options | path, _by_cvxpy(stated))


def stand_gl_call(seed: int) -> Call:
    rng, n, p = draws.start("stand_gl", seed)
    kind = pick(rng, ["linear", "logit", "ridge"])
    x, y, index, options = _grouped(rng, n, p, _TYPES[kind])
    multipliers = rng.choice([1, 1, 2.5], index.max())
    if index.max() > 1 and np.sum(index == index[0]) < n / 10 and sometimes(rng, 0.5):
        multipliers[0] = 0
    options |= {"index": index, "family": kind} | some_of(rng, 0.5, is_pen=[multipliers])
    path = {"nlam": pick(rng, _STEPS)} | some_of(rng, min_lam_frac=[0.005], alpha=[0, 0.3, 1])
    path |= some_of(rng, 0.15, lam_path=[draws.lambdas(rng, n**0.5)])

    def stated(fit: Any) -> tuple[GroupTerms, ReferencePath]:
        solutions = ReferencePath(fit.lam_path, 0 * fit.lam_path, fit.beta)
        return stand_gl_terms(y, x, **options), solutions

    rivals = {} if kind == "ridge" else _by_cvxpy(stated)
    return Call(pyrglm.stand_gl, {"x": x, "y": y}, options | path, rivals)


def cluster_call(seed: int) -> Call:
    rng, n, p = draws.start("cluster", seed)
    family, method = pick(rng, _FAMILIES), pick(rng, list(METHODS))
    x, y, clusters, options = _grouped(rng, n, p, family)
    options |= {"method": method, "family": family} | some_of(rng, standardize=[False])
    if method == "csgl":
        options |= some_of(rng, alpha=[0, 0.3, 1])
    if method == "ridged-cgl":
        options |= some_of(rng, ridge=[0.01, 1])
    path = {"nlambda": pick(rng, _STEPS[:3]), "n_cluster_lambda": 3}
    path |= some_of(rng, 0.15, lambda_=[draws.lambdas(rng)], lambda_min_ratio=[0.2, 0.01])
    if p > 40 or sometimes(rng, 0.8):
        path["clusters"] = clusters

    def stated(fit: Any) -> tuple[GroupTerms, ReferencePath]:
        terms = cluster_terms(x, y, clusters=fit.clusters, **options)
        a0 = 0 * fit.lambda_ if family == "cox" else fit.a0
        return terms, ReferencePath(fit.lambda_, a0, draws.dense(fit.beta))

    rivals = {} if method == "crl+lasso" else _by_cvxpy(stated)
    return Call(pyrglm.cluster_lasso, {"x": x, "y": y}, options | path, rivals)


def glinternet_call(seed: int, families: Sequence[str] = _FAMILIES) -> Call:
    rng, n, p = draws.start("glinternet", seed)
    family, p = pick(rng, families), 2 + p % (4 if is_compared(seed) else 11)
    levels = rng.choice(pick(rng, [[1], [2, 3], [1, 4], [1, 1, 2, 9]]), p)
    z = draws.dense(draws.any_columns(rng, n, p))
    codes = z.argsort(axis=0, kind="stable").argsort(axis=0) * levels // n
    y = draws.response(rng, np.column_stack([z[:, :4], z[:, :2] * z[:, -2:]]), family)
    x = np.where(levels > 1, codes, draws.dense(draws.roughened(rng, z)))
    y = draws.in_any_units(rng, y, family)
    options = {"num_levels": levels, "family": family, **draws.row_options(rng, (n,))}
    if sometimes(rng):
        options["interaction_candidates"] = rng.choice(p, 2, replace=False)
    elif sometimes(rng):
        options["interaction_pairs"] = rng.permutation(p)[: p - p % 2].reshape(-1, 2)
    options |= some_of(rng, cox_ties=["efron"])
    path = {"n_lambda": pick(rng, _STEPS[:3])}
    path |= some_of(rng, 0.15, lambda_=[draws.lambdas(rng, n**-0.5)], num_to_find=[1, 3])

    def stated(fit: Any) -> tuple[GroupTerms, ReferencePath]:
        problem = InteractionProblem(x, y, **options)
        return problem.terms, problem.path_of(fit)

    return Call(pyrglm.glinternet, {"x": x, "y": y}, options | path, _by_cvxpy(stated))


def _grouped(rng: Generator, n: int, p: int, family: str) -> tuple[Any, Floats, Ints, dict]:
    """x, y, the groups, and any weights and offset."""
    group = draws.groups(rng, p)
    x = draws.any_columns(rng, n, p, group)
    y = draws.in_any_units(rng, draws.response(rng, x, family), family)
    options = draws.row_options(rng, y.shape if family == "mgaussian" else (n,))
    return draws.roughened(rng, x), y, group, options


def _by_cvxpy(stated: Callable[[Any], tuple[GroupTerms, ReferencePath]]) -> dict[str, Rival]:
    def objectives(fit: Any) -> tuple[float, float]:
        terms, path = stated(fit)
        k = compared_step(path.lambda_)
        return terms.objective(path)[k], terms.objective(terms.solve(path.lambda_[k])).item()

    return {"cvxpy": objectives}
