"""Fit seeded random problems with bounds checks on, verify each, and compare some with others."""

import argparse
import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from validation.benchmark.tables import rewrite
from validation.differential import report
from validation.differential.call import is_compared
from validation.differential.models import MODELS, attempt_seed, compare_seed
from validation.differential.outcomes import FAULTS, Outcome, Verdict
from validation.differential.worker import Worker

_PAGE = Path(__file__).parents[2] / "docs/validation.md"
_RIVALS = ("cvxpy", "R")
_BOUNDS_CHECKS = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "1"}


def main() -> int:
    arguments = _parse()
    if not arguments.unchecked:
        os.environ.update(_BOUNDS_CHECKS)  # for the worker
    first, count, rivals = arguments.first, arguments.count, arguments.rivals
    seeds = range(first, first + count) if arguments.replay is None else [arguments.replay]
    problems = [(model, seed) for model in arguments.models for seed in seeds]
    with closing(Worker(arguments.seconds)) as worker:
        outcomes = {each: _judge(worker, *each, rivals) for each in tqdm(problems, disable=None)}
    if arguments.replay is not None:
        for (model, seed), outcome in outcomes.items():
            print(f"{MODELS[model](seed)}\n{outcome.verdict}: {outcome.detail}")
    else:
        for verdict in (Verdict.REFUSED, Verdict.WARNED, *FAULTS):
            for line in report.messages(outcomes, verdict):
                print(line)
        print(table := report.table(outcomes, rivals))
        if arguments.write:
            rewrite(_PAGE, "differential", table)
    return any(outcome.verdict in FAULTS for outcome in outcomes.values())


def _judge(worker: Worker, model: str, seed: int, rivals: Sequence[str]) -> Outcome:
    outcome = worker.run(attempt_seed, model, seed)
    if outcome.verdict == Verdict.OPTIMAL and is_compared(seed):
        compared = worker.run(compare_seed, model, seed, rivals)
        if compared.verdict in (Verdict.OPTIMAL, Verdict.WRONG):  # and not a rival's crash or hang
            return compared
    return outcome


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m validation.differential", description=__doc__)
    add = parser.add_argument
    add("--models", nargs="+", choices=MODELS, default=list(MODELS), help="by default, all")
    add("--count", type=int, default=600, help="of seeds for each model")
    add("--first", type=int, default=0, help="the first seed")
    add("--replay", type=int, metavar="SEED", help="show this one call and its outcome in full")
    add("--rivals", nargs="*", choices=_RIVALS, default=_RIVALS, help="by default, both")
    add("--seconds", type=float, default=60, help="of processor time, after which a call hangs")
    add("--unchecked", action="store_true", help="use the usual code, with no bounds checks")
    add("--write", action="store_true", help="put the table in docs/validation.md")
    return parser.parse_args()


if __name__ == "__main__":
    raise SystemExit(main())
