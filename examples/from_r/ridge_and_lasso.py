"""Ridge and lasso for Boston's house values: seed once, split, cross-validate, and test."""

import numpy as np

import pyrglm

rng = pyrglm.RRandom(1)
boston = pyrglm.r_data("Boston", "MASS")
formula = "medv ~ . - rad - lstat + factor(rad) + ns(lstat, 4) + I(rm^2)"
x = pyrglm.model_matrix(formula, boston).iloc[:, 1:]
y = boston["medv"]

train = rng.sample(len(x), len(x) * 0.7)
test = np.delete(np.arange(len(x)), train)  # R's -train
print(f"{len(train)} training rows, {x.shape[1]} columns")

for alpha in (0, 1):
    cv = pyrglm.cv_glmnet(x.iloc[train], y.iloc[train], alpha=alpha, seed=rng, solver="r")
    predicted = cv.predict(x.iloc[test], s="lambda.min")
    error = np.mean((predicted - y.iloc[test]) ** 2)
    print(f"alpha {alpha}: lambda.min {cv.lambda_min:.6f}, lambda.1se {cv.lambda_1se:.6f}")
    print(f"CV error {cv.cvm.min():.6f}, test error {error:.6f}")

lasso = cv.coef(s="lambda.1se")
for name, value in lasso[lasso != 0].items():
    print(f"{name:16} {value:.6f}")
