"""Sum up 30 measurements of breast tumours in three sparse components, in four ways."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_breast_cancer

import pyrglm

tumours = load_breast_cancer(as_frame=True)
x, is_benign = tumours.data, tumours.target == 1

path = pyrglm.spca_path(x, k=3, scale=True, nalpha=12)
print(path)

# The sparsest fit that keeps 85% of what the densest one explains.
explained = path.pev.sum(axis=0)
fit = path.fits[np.argmax(explained >= 0.85 * explained[-1])]
print(f"\n{fit}")
first = fit.predict(x)[:, 0]
print(f"\nMean PC1: benign {first[is_benign].mean():.2f}, others {first[~is_benign].mean():.2f}")

sketched = pyrglm.rspca(x, k=3, alpha=fit.alpha, scale=True, seed=1)
print(f"\nFrom a sketch of 23 rows, the adjusted variance is {sketched.pev.sum():.3f}.")

robust = pyrglm.robspca(x, k=3, alpha=fit.alpha, gamma=4, scale=True)
print(f"\n{np.count_nonzero(robust.sparse)} cells are outliers. The largest:")
for cell in np.argsort(-np.abs(robust.sparse), axis=None)[:3]:
    row, column = divmod(cell, x.shape[1])
    print(f"  tumour {row}, {x.columns[column]}: {x.iat[row, column]:g}")

print(f"\n{pyrglm.enet_spca(x.corr(), 3, [0.3, 0.2, 0.1], type='Gram', lambda_=1)}")

figure, (left, right) = plt.subplots(1, 2, figsize=(12, 6), layout="constrained")
path.plot(ax=left)
fit.plot(ax=right)
figure.savefig("sparse_pca.png", dpi=120)
print("\nWrote sparse_pca.png")
