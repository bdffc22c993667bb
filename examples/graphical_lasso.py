"""Find which chemical measurements of wines depend on each other directly; print and plot them."""

import matplotlib.pyplot as plt
from sklearn.datasets import load_wine

import pyrglm

x = load_wine(as_frame=True).data

cv = pyrglm.cv_glasso(x, seed=1)
print(cv)

# The penalty that predicts best keeps many faint edges. A larger one shows the main structure.
fit = pyrglm.glasso(x.corr(), rho=0.35)
print(f"\n{fit}")

print("\nFlavanoids' correlations, alone and given all the other measurements:")
table = x.corr()["flavanoids"].to_frame("alone")
table["given the rest"] = fit.partial_correlations()["flavanoids"]
print(table.drop("flavanoids").round(2))

figure, (left, right) = plt.subplots(1, 2, figsize=(12, 5), layout="constrained")
cv.plot(ax=left)
fit.plot(ax=right)
figure.savefig("graphical_lasso.png", dpi=120)
print("\nWrote graphical_lasso.png")
