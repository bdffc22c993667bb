"""The steps of the ridge and lasso lab of An Introduction to Statistical Learning, on its data."""

import numpy as np

import pyrglm


def show(label, *values):
    print(label, *(f"{value:.5g}" for value in values))


players = pyrglm.r_data("Hitters", "ISLR").dropna()
x = pyrglm.model_matrix("Salary ~ .", players).iloc[:, 1:]
y = players["Salary"]
lambdas = 10 ** np.linspace(10, -2, 100)

ridge = pyrglm.glmnet(x, y, alpha=0, lambda_=lambdas, solver="r")
show("shape", *ridge.coef().shape)
for k in (49, 59):
    show("lambda and norm", ridge.lambda_[k], np.linalg.norm(ridge.coef().iloc[1:, k]))
show("at 50", *ridge.predict(s=50, type="coefficients").iloc[:5])

train = pyrglm.RRandom(1).sample(len(x), len(x) / 2)
test = np.delete(np.arange(len(x)), train)
x_train, y_train = x.iloc[train], y.iloc[train]


def test_error(fit, **arguments):
    return np.mean((fit.predict(newx=x.iloc[test], **arguments) - y.iloc[test]) ** 2)


ridge = pyrglm.glmnet(x_train, y_train, alpha=0, lambda_=lambdas, thresh=1e-12, solver="r")
show("test errors", test_error(ridge, s=4), test_error(ridge, s=1e10))
show("least squares", test_error(ridge, s=0, exact=True, x=x_train, y=y_train))

for alpha in (0, 1):
    best = pyrglm.cv_glmnet(x_train, y_train, alpha=alpha, seed=1, solver="r").lambda_min
    fit = pyrglm.glmnet(x_train, y_train, alpha=alpha, lambda_=lambdas, solver="r")
    show("lambda and test error", best, test_error(fit, s=best))

b = pyrglm.glmnet(x, y, lambda_=lambdas, solver="r").coef(s=best)
for name, value in b[b != 0].items():
    show(name, value)
