"""A small simulation study of the Poisson lasso. One stream draws all the data and folds."""

import numpy as np
import pandas as pd

import pyrglm

rng = pyrglm.RRandom(7)
n = 120
for run in (1, 2, 3):
    d = pd.DataFrame(rng.rnorm(n * 4).reshape((n, 4), order="F"), columns=["X1", "X2", "X3", "X4"])
    d["dose"] = rng.runif(n, 0, 2)
    d["smokes"] = rng.rbinom(n, 1, 0.3)
    d["site"] = rng.sample(["north", "South", "west"], n, replace=True)
    d["years"] = 0.5 + rng.rexp(n)
    d["visits"] = rng.rpois(n, d.years * np.exp(1 + 0.5 * d.X1 + 0.4 * d.dose * (d.site == "west")))

    formula = "visits ~ . - years + dose:site + offset(log(years))"
    cv = pyrglm.cv_glmnet(formula, data=d, family="poisson", seed=rng, solver="r")
    b = cv.coef().iloc[1:]
    print(f"run {run}: {d.visits.sum()} visits, lambda.1se {cv.lambda_1se:.6f}")
    for name, value in b[b != 0].items():
        print(f"  {name:16} {value:.6f}")
