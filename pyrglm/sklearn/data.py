"""X and y by scikit-learn's rules.

Its checks take longer than a small prediction does. So data that they would pass go straight to
pyrglm's readers, and they see only the rest.
"""

from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from pyrglm.inputs.frames import Names, column_names, is_frame, is_labelled, is_polars
from pyrglm.inputs.labels import as_labels
from pyrglm.inputs.responses import refuse_survival


def read_training_x(estimator: Any, x: Any) -> tuple[Any, Names | None]:
    """X and its column names. This sets `n_features_in_` and `feature_names_in_`."""
    names = column_names(x) if is_frame(x) else None
    vars(estimator).pop("feature_names_in_", None)
    if not _is_table(x, 2):
        return _validated(estimator, x, reset=True, ensure_min_samples=2), names
    estimator.n_features_in_ = x.shape[1]
    if names is not None and set(map(type, names)) == {str}:
        estimator.feature_names_in_ = np.array(names, dtype=object)
    elif names is not None:
        validate_data(estimator, x, skip_check_array=True)
    return x, names


def read_new_x(estimator: Any, x: Any, names: Names | None) -> Any:
    """`names` are those that `read_training_x` gave."""
    if not _is_table(x, 1):
        return _validated(estimator, x, reset=False)
    if is_frame(x):
        is_same = column_names(x) == names
    else:
        is_same = "feature_names_in_" not in vars(estimator)
    if not is_same or x.shape[1] != estimator.n_features_in_:
        validate_data(estimator, _recognisable(x), reset=False, skip_check_array=True)
    return x


def read_y(y: Any, several: bool = False) -> Any:
    """A vector or, if `several` responses are allowed, a table of two columns or more."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    refuse_survival(y)
    if issparse(y):
        y = check_array(y, input_name="y")  # raises
    if not (isinstance(y, np.ndarray) or is_labelled(y)):
        y = np.asarray(y)
    if len(y.shape) == 1 or (several and len(y.shape) == 2 and y.shape[1] > 1):
        return y
    return column_or_1d(y, warn=True)


def read_classes(y: Any, n: int) -> tuple[Any, np.ndarray]:
    """y such that pyrglm orders its classes as scikit-learn does, and those classes."""
    codes, levels = as_labels(y, "y", n)
    labels = levels.tolist()
    if isinstance(labels[0], float) and not all(map(float.is_integer, map(float, labels))):
        check_classification_targets(np.array(labels))  # raises
    if labels == sorted(labels):
        return y, levels
    import pandas as pd

    classes = np.sort(levels)  # R's order of text is not Python's
    return pd.Categorical(levels[codes], pd.Index(classes)), classes


def against_rest(y: Any, classes: np.ndarray) -> list[Any]:
    """For each class, a y of two classes, under whose names errors and results know it."""
    import pandas as pd

    labels = np.asarray(y)
    return [
        pd.Categorical.from_codes(1 * (labels == label), pd.Index([f"not {label}", label]))
        for label in classes.tolist()
    ]


def _recognisable(x: Any) -> Any:
    """Something with the columns of x. scikit-learn 1.6 sees no names in a Polars 2 frame."""
    if not is_polars(x):
        return x
    import pandas as pd

    return pd.DataFrame(np.zeros((1, x.width)), columns=x.columns)


def _is_table(x: Any, fewest_rows: int) -> bool:
    is_array = isinstance(x, np.ndarray) or bool(issparse(x))
    if is_array:
        if x.ndim != 2 or x.dtype.kind not in "biuf":
            return False
    elif not is_frame(x):
        return False
    rows, columns = x.shape
    return bool(rows >= fewest_rows and columns)


def _validated(estimator: Any, x: Any, **options: Any) -> Any:
    """pyrglm's readers look for missing values, since they say where those are."""
    return validate_data(
        estimator, x, accept_sparse=True, dtype=np.float64, ensure_all_finite=False, **options
    )
