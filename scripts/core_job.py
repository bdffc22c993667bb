"""What scripts/check-install runs: the main job, and then each feature that lacks its extra."""

import importlib
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import pyrglm

assert Path(pyrglm.__file__).is_relative_to(sys.prefix), pyrglm.__file__

rng = np.random.default_rng(0)
x = pd.DataFrame(rng.normal(size=(200, 5)), columns=list("abcde"))
y = 3 * x["a"] + rng.normal(size=200)
cv = pyrglm.cv_glmnet(x, y, seed=1)
print(cv)
assert cv.verify(x, y)["kkt"].max() <= 1e-6
assert 2.5 < cv.coef()["a"] < 3.5
cv.plot().figure.savefig("cv.png")
cv.save("cv.pyrglm")
assert np.array_equal(pyrglm.load("cv.pyrglm").predict(x), cv.predict(x))
cv.to_rds("cv.rds")

NEEDS = {
    "formula": lambda: pyrglm.glmnet("a ~ b + c", data=x),
    "r": lambda: cv.compare_with_r(x, y),
    "rdata": lambda: pyrglm.read_r("cv.rds"),
    "reference": lambda: pyrglm.reference.glmnet(x, y),
    "sklearn": lambda: importlib.import_module("pyrglm.sklearn"),
}
for extra, feature in NEEDS.items():
    try:
        feature()
    except ImportError as error:
        message = str(error)
    else:
        message = "no error"
    print(f"Without {extra!r}: {message}")
    assert f'pip install ".[{extra}]"' in message
