"""Compare the lasso on all 210 terms with glinternet, where y = x1 + x4 - x1 x2 + noise.

Usage: python examples/interactions.py [number of data sets]
"""

import sys
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import pyrglm

N, P = 70, 20
PAIRS = list(combinations(range(P), 2))


def fit_both(seed):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((N, P))
    y = x[:, 0] + x[:, 3] - x[:, 0] * x[:, 1] + rng.standard_normal(N)
    hierarchical = pyrglm.cv_glinternet(x, y, num_levels=1, seed=seed)
    terms = np.column_stack([x, *(x[:, a] * x[:, b] for a, b in PAIRS)])
    return pyrglm.cv_glmnet(terms, y, foldid=hierarchical.foldid), hierarchical


def describe(mains, pairs, r_squared):
    return {
        "interactions": len(pairs),
        "with both main effects": sum(set(pair) <= set(mains) for pair in pairs),
        "has x1:x2": float((0, 1) in pairs),
        "CV R squared": r_squared,
    }


def compare(lasso, hierarchical):
    rows = {}
    for rule, at in (("min", hierarchical.lambda_min), ("1se", hierarchical.lambda_1se)):
        used = np.flatnonzero(lasso.coef(s=f"lambda.{rule}").to_numpy()[1:])
        pairs = [PAIRS[j - P] for j in used if j >= P]
        fit = lasso.r_squared[lasso.index[rule == "1se"]]
        rows[rule, "lasso"] = describe(used[used < P], pairs, fit)
        coef = hierarchical.coef(f"lambda.{rule}")
        pairs = list(map(tuple, coef.interactions.contcont.tolist()))
        fit = hierarchical.r_squared[hierarchical.lambda_ == at][0]
        rows[rule, "glinternet"] = describe(coef.main_effects.cont, pairs, fit)
    return pd.DataFrame(rows).T


count = int(sys.argv[1]) if len(sys.argv) > 1 else 20
fits = [fit_both(seed) for seed in range(1, count + 1)]
results = pd.concat([compare(*pair) for pair in fits]).groupby(level=[0, 1], sort=False)
print(f"Means over {count} data sets:\n{results.mean().round(2).to_string()}")
print(f"\nMedians:\n{results.median().round(2).to_string()}")

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.5), layout="constrained")
fits[0][1].plot(ax=left)
fits[0][1].plot_interactions(ax=right, main="The first data set's model")
figure.savefig("interactions.png", dpi=120)
print("\nWrote interactions.png")
