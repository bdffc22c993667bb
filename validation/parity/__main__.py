"""Check pyrglm against cvxpy and the R of this environment. A missing R is a failure."""

import argparse
import re
import sys

from threadpoolctl import threadpool_limits

import reference_r
from validation.parity import (
    additive_models,
    cluster_lassos,
    glasso_fits,
    glinternet_against_r,
    glmnet_cv,
    glmnet_exports,
    glmnet_families,
    glmnet_family_faults,
    glmnet_helpers,
    glmnet_methods,
    glmnet_paths,
    glmnet_r_faults,
    glmnet_r_solver,
    glmnet_relax,
    grpreg_cv,
    grpreg_methods,
    grpreg_paths,
    manual,
    model_matrices,
    r_bridge,
    r_comparisons,
    r_files,
    random_numbers,
    sgl_against_r,
    sgl_paths,
    sparse_pca,
    vignette_cox,
    vignette_families,
    vignette_introduction,
    vignette_relax,
    whole_scripts,
)
from validation.parity.report import run_cases

# A new model adds a module here, with a function `cases`.
SUITES = (
    r_bridge,
    r_files,
    r_comparisons,
    random_numbers,
    glmnet_methods,
    glmnet_cv,
    glmnet_r_faults,
    manual,
)
# glmnet 4.1 has another Cox solver, which does not converge, and other arguments.
GLMNET_5_SUITES = (
    glmnet_families,
    glmnet_relax,
    glmnet_r_solver,
    glmnet_helpers,
    glmnet_family_faults,
    glmnet_exports,
    model_matrices,
    whole_scripts,
    vignette_introduction,
    vignette_cox,
    vignette_relax,
    vignette_families,
    sparse_pca,
    glasso_fits,
)
# grpreg is in the environment that has glmnet 4.1.
GROUP_SUITES = (grpreg_paths, grpreg_methods, grpreg_cv, additive_models, sgl_paths, sgl_against_r)
GROUP_SUITES += (cluster_lassos, glinternet_against_r)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m validation.parity", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="regular expression for case names")
    parser.add_argument("--glmnet", metavar="VERSION", help="fail unless R has this glmnet")
    parser.add_argument(
        "--every-package", action="store_true", help="this R has glmnet 5 and the group packages"
    )
    arguments = parser.parse_args()

    version = reference_r.package_version("glmnet")
    print(f"R {reference_r.r_version()}, glmnet {version}\n")
    if arguments.glmnet not in (None, version):
        parser.error(f"expected glmnet {arguments.glmnet}")
    is_old = version.startswith("4.")
    # glmnet 5.0 gets the whole grid of paths, and 4.1 a third of it.
    cases = list(glmnet_paths.cases())[:: 3 if is_old else 1]
    suites = SUITES + (GROUP_SUITES if is_old else GLMNET_5_SUITES)
    if arguments.every_package and not is_old:
        suites += GROUP_SUITES
    cases += [case for suite in suites for case in suite.cases()]
    chosen = [case for case in cases if re.search(arguments.pattern, case.name)]
    with threadpool_limits(1):  # the problems are small, and threads only slow them
        return 0 if run_cases(chosen) else 1


if __name__ == "__main__":
    sys.exit(main())
