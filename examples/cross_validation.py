"""Choose a sparse logistic model of breast tumours by cross-validation; print and plot it."""

import matplotlib.pyplot as plt
from sklearn.datasets import load_breast_cancer

import pyrglm

tumours = load_breast_cancer(as_frame=True)
x, y = tumours.data, tumours.target_names[tumours.target]

cv = pyrglm.cv_glmnet(x, y, family="binomial", alpha=0.5, seed=1)
print(cv)

coefficients = cv.coef(s="lambda.1se")
print("\nCoefficients at lambda.1se:")
print(coefficients[coefficients != 0].round(3).to_string())

print("\nProbability that each of three tumours is malignant:")
print(cv.predict(x.iloc[[0, 19, 40]], type="response").round(3))

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.5), layout="constrained")
cv.plot(ax=left)
cv.glmnet_fit.plot(ax=right)
figure.savefig("cross_validation.png", dpi=120)
print("\nWrote cross_validation.png")
