"""Runs cases and prints the parity report."""

import traceback
from collections.abc import Sequence

from validation.parity.gaps import Case, Gap
from validation.parity.tolerances import Tolerance


def run_cases(cases: Sequence[Case]) -> bool:
    """Print a line per case and the worst error per quantity; return whether all passed."""
    gaps: list[Gap] = []
    failed = 0
    for case in cases:
        measured, faults = _measure(case)
        gaps += measured
        failed += bool(faults)
        print(f"{'FAIL' if faults else 'ok':4}  {case.name}", flush=True)
        for fault in faults:
            print(f"        {fault}")

    print(f"\n{'quantity':20}{'checks':>7}{'worst':>10}{'allowed':>10}  reason")
    for tolerance in Tolerance:
        if errors := [gap.error for gap in gaps if gap.tolerance is tolerance]:
            figures = f"{len(errors):7}{max(errors):10.2g}{tolerance.limit:10g}"
            print(f"{tolerance.name.lower():20}{figures}  {tolerance.reason}")
    print(f"\n{len(cases) - failed} passed, {failed} failed")
    return bool(cases) and not failed


def _measure(case: Case) -> tuple[list[Gap], list[str]]:
    try:
        gaps = list(case.measure())
    except Exception:
        return [], traceback.format_exc(limit=-3).splitlines()
    faults = [
        f"{gap.what}: error {gap.error:.2g}, allowed {gap.tolerance.limit:g}"
        for gap in gaps
        if not gap.passed
    ]
    return gaps, faults if gaps else ["nothing was compared"]
