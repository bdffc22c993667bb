"""Sparse PCA against R, for the same loadings, and against scikit-learn, at the same sparsity."""

import signal
import warnings
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from typing import Any, NamedTuple

import numpy as np

import pyrglm
import reference_r
from pyrglm.models.spca.components import adjusted_variances
from validation.benchmark.tables import markdown_table
from validation.benchmark.timing import BUDGET_SECONDS, MOST_CALLS, fastest, timed
from validation.spca_problems import distance, factor_data, with_outliers

_SAME_LOADINGS = 1e-5
_PATIENCE = 4  # a rival is stopped after this multiple of pyrglm's time, or after a second


class Row(NamedTuple):
    function: str
    n: int
    p: int
    options: dict[str, Any]

    def __str__(self) -> str:
        shown = ", ".join(f"{name}={value}" for name, value in self.options.items())
        return f"`{self.function}` {self.n} x {self.p}, {shown}"

    def data(self) -> np.ndarray:
        x = factor_data(self.n, self.p, self.options["k"], 77, min(0.4, 100 / self.p))
        return with_outliers(x, 77) if self.function == "robspca" else x


ROWS = (
    Row("spca", 100, 20, {"k": 3}),
    Row("spca", 100, 20, {"k": 3, "alpha": 0.01}),
    Row("spca", 1000, 100, {"k": 5}),
    Row("spca", 2000, 500, {"k": 5, "alpha": 1e-3}),
    Row("spca", 200, 20000, {"k": 3, "alpha": 1e-3}),
    Row("rspca", 1000, 2000, {"k": 4, "alpha": 1e-3, "seed": 1}),
    Row("robspca", 500, 50, {"k": 3, "alpha": 0.01, "gamma": 3}),
    Row("enet_spca", 200, 30, {"k": 3, "para": [200] * 3}),
    Row("enet_spca", 100, 300, {"k": 2, "para": [300] * 2}),
)


def spca_tables() -> str:
    stopped, converged, peer = [], [], []
    for row in ROWS:
        x = row.data()
        ours = partial(getattr(pyrglm, row.function), x, **row.options)
        in_r = partial(getattr(reference_r, row.function), x, **row.options)
        with warnings.catch_warnings(action="ignore", category=pyrglm.ConvergenceWarning):
            ours(solver="r")  # compiles, or loads the compiled code
            stopped.append(_against_default_r(row, *fastest(partial(ours, solver="r")), in_r))
        seconds, fit = fastest(ours)
        converged.append(_against_converged_r(row, seconds, fit, in_r))
        if row.function == "spca":
            peer.append(_against_scikit_learn(row, seconds, fit, x))
    return "\n\n".join(
        [
            _section(('`solver="r"`', "pyrglm", "R's defaults", "distance"), stopped),
            _section(("exact", "pyrglm", "R, run on", "distance"), converged),
            _section(("exact", "pyrglm", "scikit-learn", "non-zero, adjusted variance"), peer),
        ]
    )


class _Line(NamedTuple):
    row: Row
    seconds: float
    rival_seconds: float
    is_bound: bool  # the rival needs longer than that
    note: str


def _against_default_r(row: Row, seconds: float, fit: Any, in_r: Callable[..., Any]) -> _Line:
    times: list[float] = []
    while sum(times) < BUDGET_SECONDS and len(times) < MOST_CALLS:
        times.append((r_fit := in_r()).seconds)
    return _Line(row, seconds, min(times), False, f"{distance(fit.loadings, r_fit.loadings):.0e}")


def _against_converged_r(row: Row, seconds: float, fit: Any, in_r: Callable[..., Any]) -> _Line:
    """R's longest run that is still short of pyrglm's loadings, as its steps are tripled."""
    unstopped = {"eps_conv": 0} if row.function == "enet_spca" else reference_r.SPCA_UNSTOPPED
    line, steps = _Line(row, seconds, 0.0, True, ""), 5
    while line.rival_seconds < max(1, _PATIENCE * seconds):
        r_fit = in_r(max_iter=steps, **unstopped)
        if (gap := distance(fit.loadings, r_fit.loadings)) <= _SAME_LOADINGS:
            break
        line, steps = _Line(row, seconds, r_fit.seconds, True, f"{gap:.0e}"), 3 * steps
    return line


def _against_scikit_learn(row: Row, seconds: float, fit: Any, x: np.ndarray) -> _Line:
    """Its objective is another, so its penalty is the threshold that keeps as many loadings."""
    from sklearn.decomposition import SparsePCA

    x, count = x - fit.center, fit.nonzero.sum()
    scores = fit.scores[:, fit.nonzero > 0]
    sizes = np.sort(np.abs(x.T @ scores / np.linalg.norm(scores, axis=0)), axis=None)[::-1]
    peer = SparsePCA(row.options["k"], alpha=sizes[count - 1 : count + 1].mean(), method="cd")
    note, cap = f"{count}, {fit.pev.sum():.3f}", max(2, _PATIENCE * seconds)
    before = signal.signal(signal.SIGALRM, _give_up)
    signal.setitimer(signal.ITIMER_REAL, cap)
    try:
        peer_seconds, _ = timed(partial(peer.fit, x))
    except TimeoutError:
        return _Line(row, seconds, cap, True, note)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    loadings = peer.components_.T
    pev = adjusted_variances(loadings, (x @ loadings).T @ (x @ loadings)).sum() / np.vdot(x, x)
    note += f" against {np.count_nonzero(loadings)}, {pev:.3f}"
    return _Line(row, seconds, peer_seconds, False, note)


def _give_up(*_: object) -> None:
    raise TimeoutError


def _section(titles: tuple[str, ...], lines: list[_Line]) -> str:
    def milliseconds(seconds: float) -> str:
        return f"{1000 * seconds:.3g}" if seconds < 0.1 else f"{1000 * seconds:.0f}"

    ratios = [line.rival_seconds / line.seconds for line in lines]
    cells = [
        f"| {row} | {milliseconds(seconds)} | {'> ' * is_bound}{milliseconds(rival)} | {note} | "
        f"{'> ' * is_bound}{ratio:.1f}x |"
        for (row, seconds, rival, is_bound, note), ratio in zip(lines, ratios, strict=True)
    ]
    bound = "> " * any(line.is_bound for line in lines)
    mean = f"| geometric mean | | | | {bound}{geometric_mean(ratios):.1f}x |"
    return markdown_table((*titles, "pyrglm's speed"), [*cells, mean])
