"""What R's glmnet objects call things, for reading and for writing them."""

from typing import Any

import numpy as np

from pyrglm.inputs.labels import spelt
from pyrglm.models.glmnet.printing import changed_options
from pyrglm.models.glmnet.settings import DATA_SETTINGS, Settings

CLASS_OF_FAMILY = {
    "gaussian": "elnet",
    "binomial": "lognet",
    "poisson": "fishnet",
    "multinomial": "multnet",
    "cox": "coxnet",
    "mgaussian": "mrelnet",
}
FAMILY_OBJECT_CLASS = "glmnetfit"
CURVE_FIELDS = ("cvm", "cvsd", "cvup", "cvlo")
_OPTIONS = (
    *("family", "alpha", "nlambda", "lambda_min_ratio", "standardize", "intercept", "relax"),
    *("standardize_response", "type_multinomial", "cox_ties", "maxp", "dfmax", "pmax"),
)


def glmnet_options(settings: Settings) -> dict[str, Any]:
    """The arguments of R's `glmnet` that differ from their defaults, but for control values."""
    changed = changed_options(settings)
    vectors = {name: getattr(settings, name) for name in ("lambda_", *DATA_SETTINGS)}
    options = {name: changed[name] for name in _OPTIONS if name in changed}
    return options | {name: value for name, value in vectors.items() if value is not None}


def label_text(label: Any) -> str:
    """A class or a column's name as R would spell it."""
    return spelt(label.item() if isinstance(label, np.bool_ | np.floating) else label)


def labels_from(texts: list[str]) -> np.ndarray:
    """R keeps classes as text. If they spell booleans or numbers, those are what y held."""
    if texts == ["FALSE", "TRUE"]:
        return np.array([False, True])
    for kind in (int, float):
        try:
            numbers = np.array([kind(text) for text in texts], kind)
        except (ValueError, OverflowError):
            continue
        if np.isfinite(numbers).all() and list(map(label_text, numbers.tolist())) == texts:
            return numbers
    return np.array(texts, object)
