"""What became of one call: its fit is verified, and perhaps compared with a rival's."""

import traceback
import warnings
from collections.abc import Collection
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import pyrglm
from validation.differential.call import Call

_KKT = 1e-6
# The objective is within about kkt times the penalty of its least value.
_OBJECTIVE = 1e-6
_PACKAGE = Path(pyrglm.__file__).parent


class Verdict(StrEnum):
    OPTIMAL = "optimal"
    REFUSED = "refused"
    WARNED = "warned"
    WRONG = "silently wrong"
    CRASH = "crash"
    HANG = "hang"


FAULTS = (Verdict.WRONG, Verdict.CRASH, Verdict.HANG)


class Outcome(NamedTuple):
    verdict: Verdict
    detail: str = ""
    confirmed_by: str = ""


def attempt(call: Call) -> Outcome:
    """Only a `ConvergenceWarning` excuses a fit. A stray warning, such as NumPy's, is a crash."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("error")
        warnings.simplefilter("always", UserWarning)
        try:
            fit = call.fit()
        except Exception as error:
            return _of_error(error)
        try:
            kkt = call.kkt(fit)
        except Exception:
            return Outcome(Verdict.CRASH, traceback.format_exc())
    for warning in caught:
        if warning.category is pyrglm.ConvergenceWarning:
            return Outcome(Verdict.WARNED, str(warning.message))
    return Outcome(Verdict.OPTIMAL if kkt <= _KKT else Verdict.WRONG, f"verify gives {kkt:.2g}")


def compare(call: Call, allowed: Collection[str], turn: int) -> Outcome:
    """For a call that is optimal. A rival that fails, or falls short of it, confirms nothing."""
    if not (names := [name for name in call.rivals if name in allowed]):
        return Outcome(Verdict.OPTIMAL, "it has no rival")
    name = names[turn % len(names)]
    with warnings.catch_warnings(action="ignore"):
        fit = call.fit()
        try:
            ours, theirs = call.rivals[name](fit)
        except ImportError:
            raise
        except Exception as error:
            return Outcome(Verdict.OPTIMAL, f"{name} failed: {error!r}")
    detail = f"the objective is {ours:.12g}, and that of {name} {theirs:.12g}"
    if ours - theirs > _OBJECTIVE * abs(theirs):
        return Outcome(Verdict.WRONG, detail)
    return Outcome(Verdict.OPTIMAL, detail, name * bool(theirs - ours <= _OBJECTIVE * abs(ours)))


def _of_error(error: Exception) -> Outcome:
    """pyrglm's own `RuntimeError` says that not even the first lambda converged."""
    origin = traceback.extract_tb(error.__traceback__)[-1]
    is_own = Path(origin.filename).is_relative_to(_PACKAGE) and str(origin.line).startswith("raise")
    verdicts = {ValueError: Verdict.REFUSED, RuntimeError: Verdict.WARNED}
    if is_own and type(error) in verdicts:
        return Outcome(verdicts[type(error)], str(error))
    return Outcome(Verdict.CRASH, "".join(traceback.format_exception(error)))
