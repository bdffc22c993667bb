"""An elastic net for low birth weight, with interactions, judged on rows that were held out."""

import numpy as np
import pandas as pd

import pyrglm

rng = pyrglm.RRandom(2024)
births = pyrglm.r_data("birthwt", "MASS")
formula = "low ~ poly(age, 2) + log(lwt) + (factor(race) + smoke + I(ptl > 0))^2 + ht + ui"
x = pyrglm.model_matrix(formula, births).iloc[:, 1:]
y = pd.Categorical(np.where(births["low"] == 1, "low", "normal"), ["normal", "low"])

train = rng.sample([True, False], len(x), replace=True, prob=[0.75, 0.25])
cv = pyrglm.cv_glmnet(
    x[train], y[train], family="binomial", alpha=0.5, nfolds=5, seed=rng, solver="r"
)
print(f"{train.sum()} training rows, lambda.min {cv.lambda_min:.6f}")

b = cv.coef(s="lambda.min")
for name, value in b[b != 0].items():
    print(f"{name:30} {value:.6f}")

scores = pyrglm.assess_glmnet(cv, x[~train], y[~train], s="lambda.min")
print(f"test deviance {scores.deviance:.6f}, AUC {scores.auc:.6f}")
predicted = cv.predict(x[~train], s="lambda.min", type="class")
print(f"{(predicted != y[~train]).sum()} of {(~train).sum()} test rows are misclassified")
