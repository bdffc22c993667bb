"""A fit or a cross-validation from the outermost call: its bar, threads, errors and warning."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.blocks import Blocks
from pyrglm.crew import crew_of
from pyrglm.inputs.matrices import any_column_varies
from pyrglm.inputs.options import flag, number
from pyrglm.models.coefficients import by_position
from pyrglm.models.groups.data import GroupData
from pyrglm.models.groups.path import Advance
from pyrglm.models.running import (
    Shortfall,
    describe_shortfall,
    read_progress,
    solve_finite,
    thread_count,
    tightened,
)
from pyrglm.progress import Progress
from pyrglm.selection.cross_validation import CrossValidated, Workers, cross_validate
from pyrglm.selection.folds import Fold
from pyrglm.selection.measures import Measure
from pyrglm.selection.scoring import Predictor, Scoring
from pyrglm.threads import blas_threads
from pyrglm.warn import ConvergenceWarning, warn

_THREADED_FOLDS_FROM = 100_000  # stored values of x


class Run(NamedTuple):
    """How a call is carried out."""

    name: str  # of the function, for the bar
    path_length: int
    kkt_tol: float
    progress: bool | None
    n_jobs: int | None
    warns: bool = True
    effort: int = 1  # the work for each value of x, against a linear model's


class FoldReport(NamedTuple):
    subject: str
    shortfall: Shortfall | None
    length: int


class Traced(Protocol):
    """What a run needs of a path, such as a `GroupPath`."""

    @property
    def lambda_(self) -> Floats: ...

    @property
    def coefficients(self) -> Any:
        """With `columns` and `predictor`, as `Coefficients` has."""

    @property
    def shortfall(self) -> Shortfall | None: ...


Path = TypeVar("Path", bound=Traced)


class Model(Protocol[Path]):
    """A model with its data. It keeps what it needs from the full fit for its folds."""

    @property
    def data(self) -> GroupData: ...

    def solve(self, advance: Advance) -> Path:
        """The path on all rows."""

    def solve_fold(self, training: GroupData, full: Path, advance: Advance) -> Path:
        """The path on these rows at the lambdas of the full one. It must be safe on threads."""


def read_run(
    name: str, path_length: int, arguments: Mapping[str, Any], threshold: str | None = None
) -> Run:
    """From a function's arguments by name. `threshold` names R's own tolerance among them."""
    kkt_tol = number(arguments["kkt_tol"], "kkt_tol", 0)
    if threshold is not None:
        kkt_tol = tightened(kkt_tol, number(arguments[threshold], threshold, 0))
    verbose = flag(arguments.get("verbose", False), "verbose")
    progress = read_progress(arguments["progress"], verbose)
    return Run(name, path_length, kkt_tol, progress, arguments["n_jobs"])


def fit_path(model: Model[Path], run: Run) -> Path:
    with Progress(run.name, run.path_length, run.progress) as bar:
        path = _solve_checked(model, run, bar)
    _warn_of_shortfall([("The path", path.shortfall)], run)
    return path


def cross_validate_path(
    model: Model[Path],
    run: Run,
    folds: Sequence[Fold],
    measures: Sequence[Measure],
    grouped: bool,
    keep: bool,
) -> tuple[Path, CrossValidated[FoldReport]]:
    """The full path and its folds' scores. A fold's path that ends early repeats its last fit."""
    data, steps = model.data, run.path_length
    for fold in folds:
        data.without(fold)  # raises before any fit if this fold allows none
    data = data.sharing([fold.left_out for fold in folds])

    def fit_fold(k: int, advance: Advance) -> tuple[Predictor, FoldReport]:
        subject = f"The path without fold {folds[k].label!r}"
        path = model.solve_fold(data.without(folds[k]), full, advance)
        _require_solutions(subject, path, run)
        blend = by_position(len(path.lambda_), len(full.lambda_))
        report = FoldReport(subject, path.shortfall, len(path.lambda_))
        return path.coefficients.predictor(data.x, data.offset, blend), report

    threads = thread_count(run.n_jobs, data.x, _THREADED_FOLDS_FROM // run.effort)
    with Progress(run.name, steps * (len(folds) + 1), run.progress) as bar:
        full = _solve_checked(model, run, bar)
        bar.advance(steps - len(full.lambda_))
        shape = (len(full.lambda_),)
        scoring = Scoring(data.y, data.weights, data.weights, measures, shape, grouped, keep)
        workers = Workers(crew_of(threads), bar, steps, isinstance(data.x, Blocks))
        scored = cross_validate(folds, fit_fold, scoring, workers)
    _warn_of_shortfall([("The path", full.shortfall), *(r[:2] for r in scored.reports)], run)
    return full, scored


def _solve_checked(model: Model[Path], run: Run, bar: Progress) -> Path:
    data = model.data
    with blas_threads(thread_count(run.n_jobs, data.x)):
        path = solve_finite(lambda: model.solve(bar.advance), data.x, data.columns)
    _require_solutions("The path", path, run)
    if not len(path.coefficients.columns):
        every = np.arange(data.x.shape[1])
        if not any_column_varies(data.x, data.weights > 0, every):
            raise ValueError("Every column of x is constant: there is nothing to fit.")
    return path


def _require_solutions(subject: str, path: Traced, run: Run) -> None:
    if path.shortfall is not None and not len(path.lambda_):
        cause = describe_shortfall(*path.shortfall, run.kkt_tol)
        raise RuntimeError(f"{subject} is empty: {cause}. Start from a larger lambda.")


def _warn_of_shortfall(paths: Sequence[tuple[str, Shortfall | None]], run: Run) -> None:
    """One warning for all these paths. It describes the first that fell short."""
    short = [(subject, shortfall) for subject, shortfall in paths if shortfall is not None]
    if short and run.warns:
        also = f" {len(short) - 1} more of the fits also fell short." if len(short) > 1 else ""
        cause = describe_shortfall(*short[0][1], run.kkt_tol)
        warn(f"{short[0][0]} falls short: {cause}.{also}", ConvergenceWarning)
