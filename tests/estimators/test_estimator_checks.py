"""scikit-learn's own checks, with no expected failure."""

import pytest
from sklearn.utils import estimator_checks

from tests.estimators.estimator_examples import NAMES, quick

# The checks' data are tiny and often separable, and the functions say so.
pytestmark = pytest.mark.filterwarnings("ignore:Class .* has only", "ignore:The path ends after")


@pytest.mark.parametrize("name", NAMES)
def test_check_estimator(name):
    model = quick(name)
    if "Regressor" in name and "alpha" in model.get_params():
        model.set_params(lambda_min_ratio=1e-3)  # a check sets alpha to 0.01, which raises the grid
    results = estimator_checks.check_estimator(model, on_skip=None)
    passed = {result["check_name"] for result in results if result["status"] == "passed"}
    assert "check_sample_weight_equivalence_on_sparse_data" in passed
    assert {result["check_name"] for result in results} - passed <= {"check_array_api_input"}


@pytest.mark.parametrize("name", NAMES)
def test_column_names(name):
    estimator_checks.check_dataframe_column_names_consistency(name, quick(name))


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "check",
    [
        "check_get_feature_names_out_error",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_global_output_transform_pandas",
        "check_global_set_output_transform_polars",
    ],
)
def test_transformer_output(check):
    getattr(estimator_checks, check)("SpcaTransformer", quick("SpcaTransformer"))
