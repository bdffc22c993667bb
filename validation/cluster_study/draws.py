"""How much scenario A(b) depends on the one training x. It rewrites docs/cluster-study.md.

Usage: python -m validation.cluster_study.draws
"""

import numpy as np
from threadpoolctl import threadpool_limits
from tqdm import trange

from validation.benchmark.tables import rewrite
from validation.cluster_study import report
from validation.cluster_study.design import draw_design, draw_replicate
from validation.cluster_study.methods import fit_all
from validation.cluster_study.published import TEST_ERRORS

_SCENARIO, _DRAWS, _REPLICATES = "A(b)", 20, 10


def main() -> None:
    errors = {method: np.empty((_DRAWS, _REPLICATES)) for method in TEST_ERRORS}
    with threadpool_limits(1):
        for draw in trange(_DRAWS, disable=None):
            design = draw_design(_SCENARIO[0], draw)
            for number in range(_REPLICATES):
                replicate = draw_replicate(design, _SCENARIO, draw * _REPLICATES + number)
                for method, coefficients in fit_all(replicate).items():
                    errors[method][draw, number] = replicate.errors(coefficients)[0]
    print(table := report.by_draw(_SCENARIO, errors))
    rewrite(report.PAGE, "draws", table)


if __name__ == "__main__":
    main()
