"""What happens around a solve: threads, the result, and putting faults into words."""

import math
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.crew import Crew, crew_of
from pyrglm.graph.careful import NoSolutionError
from pyrglm.graph.neighbourhoods import select_neighbourhoods
from pyrglm.graph.optimality import log_determinant
from pyrglm.graph.problem import OPTIMAL
from pyrglm.graph.solve import Solution, solve
from pyrglm.graph.starts import Matrices
from pyrglm.inputs.frames import Names, list_some
from pyrglm.models.glasso.request import Penalty, make_problem
from pyrglm.models.glasso.result import GlassoFit
from pyrglm.models.glasso.verify import check
from pyrglm.models.running import thread_count
from pyrglm.threads import blas_threads
from pyrglm.warn import ConvergenceWarning, warn

# From this variance inflation, two inverses of wi differ by a part of the tolerance. So the
# accuracy that a fit reports is then that of `verify` itself.
_INVERSES_DIFFER_FROM = 1e4


def read_crew(n_jobs: Any, s: Floats, threaded_from: int = 128) -> Crew:
    """One thread, unless s has `threaded_from` variables."""
    return crew_of(thread_count(n_jobs, s, threaded_from**2))


class Model(NamedTuple):
    """All but s and the penalty."""

    columns: Names | None
    approx: bool
    tolerance: float

    @property
    def acceptable(self) -> float:
        """A tighter tolerance is met as far as rounding allows, with no warning."""
        return max(self.tolerance, OPTIMAL)

    def solve(
        self,
        s: Floats,
        penalty: Penalty,
        crew: Crew,
        start: Matrices | None = None,
        out: Matrices | None = None,
    ) -> Solution:
        """`out` holds zeros for w and wi."""
        problem = make_problem(s, penalty, self.columns, self.approx)
        out = out or Matrices(np.zeros(s.shape), np.zeros(s.shape))
        try:
            if self.approx:
                return select_neighbourhoods(problem, self.tolerance, crew, out)
            solution = solve(problem, self.tolerance, start, crew, out)
        except NoSolutionError as error:
            raise ValueError(self._no_solution(penalty, error)) from None
        if (solution.w.diagonal() * solution.wi.diagonal()).max() < _INVERSES_DIFFER_FROM:
            return solution
        with blas_threads(crew.threads):
            return solution._replace(kkt=check(s, penalty.matrix(len(s)), solution.wi, False)[1])

    def fit(
        self, s: Floats, penalty: Penalty, solution: Solution, nobs: float, crew: Crew
    ) -> GlassoFit:
        (w, wi, kkt, sweeps), loglik = solution, math.nan
        if not (math.isnan(nobs) or self.approx):
            with blas_threads(crew.threads):
                cost = penalty.matrix(len(s))[wi != 0] @ np.abs(wi[wi != 0])
                loglik = float(nobs / 2 * (log_determinant(wi) - np.vdot(s, wi) - cost))
        errflag = int(kkt > self.acceptable)
        return GlassoFit(w, wi, loglik, errflag, self.approx, kkt, sweeps, *penalty, self.columns)

    def warn_if_short(self, kkt: float, rho: float | Floats) -> None:
        if kkt > self.acceptable:
            warn(
                f"The fit{_at(rho)} reached an accuracy of {kkt:.2g} where kkt_tol is "
                f"{self.tolerance:.2g}: s is too near singular for so small a penalty. Raise rho, "
                "or put the variables on one scale.",
                ConvergenceWarning,
            )

    def _no_solution(self, penalty: Penalty, error: NoSolutionError) -> str:
        if self.approx:
            cause = "s is far from positive semi-definite"
        else:
            members = error.members.tolist()
            names = members if self.columns is None else [self.columns[j] for j in members]
            cause = (
                f"s is singular or indefinite on the variables {list_some(names)}, and no "
                "positive definite matrix lies within the penalty of it"
            )
        return f"There is no solution{_at(penalty.rho)}: {cause}. Raise rho."


def _at(rho: float | Floats) -> str:
    return f" at rho={rho:.6g}" if isinstance(rho, float) else ""
