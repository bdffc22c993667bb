"""glmnet's slice of `python -m validation.differential`. CI also runs it with bounds checks."""

import pytest

from tests.random_calls import assert_optimal
from validation.differential.models import ELASTIC_NETS

# Seeds that once failed: refits were held to another yardstick than that of `verify`, which in
# turn took rounding for a gradient where every risk set has one row.
FOUND = {
    "binomial": [603],
    "poisson": [382, 621],
    "multinomial": [891],  # nothing to refit
    "mgaussian": [587, 2762],
    "cox": [206, 645, 1677],
    "families": [343, 404, 1319, 1705],  # the last two converge slowly
}


@pytest.mark.parametrize("model", ELASTIC_NETS)
def test_random_calls_are_optimal(model):
    for seed in [*range(40), *FOUND.get(model, ())]:
        assert_optimal(ELASTIC_NETS[model](seed))
