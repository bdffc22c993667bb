"""Reproduce Tables 1 and 2 of Bien and Wegkamp (2013). A full run rewrites docs/cluster-study.md.

It fails if a cell of Table 1 disagrees, other than those that vary too much with the design.
"""

import argparse
import sys
import time

import numpy as np
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from validation.benchmark.tables import rewrite
from validation.cluster_study import report
from validation.cluster_study.design import POPULATIONS, SCENARIOS, draw_design, draw_replicate
from validation.cluster_study.methods import fit_all
from validation.cluster_study.published import TEST_ERRORS

_REPLICATES = 50


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m validation.cluster_study", description=__doc__)
    parser.add_argument(
        "--replicates", type=int, default=_REPLICATES, help="any other number writes nothing"
    )
    replicates = parser.parse_args().replicates
    if replicates < 2:
        parser.error("standard errors need at least 2 replicates")

    started = time.process_time()
    errors = {method: np.empty((len(SCENARIOS), replicates, 2)) for method in TEST_ERRORS}
    with threadpool_limits(1):
        designs = {model: draw_design(model) for model in POPULATIONS}
        for s, number in tqdm(list(np.ndindex(len(SCENARIOS), replicates)), disable=None):
            replicate = draw_replicate(designs[SCENARIOS[s][0]], SCENARIOS[s], number)
            for method, coefficients in fit_all(replicate).items():
                errors[method][s, number] = replicate.errors(coefficients)
    cells = report.table_1({method: each[..., 0] for method, each in errors.items()})
    parts = (
        report.partitions(designs),
        report.markdown("Table 1: test error", cells),
        report.markdown("Table 2: in-sample error", report.table_2(errors["CGL"][..., 1])),
        f"The {replicates} replicates took {time.process_time() - started:.0f} seconds of CPU time "
        "on one thread.",
    )
    print(content := "\n\n".join(parts))
    if replicates == _REPLICATES:
        rewrite(report.PAGE, "study", content)
    return int(any(cell.fails for cell in cells))


if __name__ == "__main__":
    sys.exit(main())
