"""Cluster the correlated measurements of breast tumours, and compare the cluster lassos on them."""

import matplotlib.pyplot as plt
from sklearn.datasets import load_breast_cancer

import pyrglm

tumours = load_breast_cancer(as_frame=True)
x, y = tumours.data, tumours.target_names[tumours.target]

clusters = pyrglm.cluster_features(x, "correlation", tau=0.7)
print(clusters)

print("\nThe least cross-validated deviance, and the size of that model:")
fits = {}
for method in ("crl+lasso", "crl", "cgl", "ridged-cgl", "cugl", "csgl"):
    fits[method] = cv = pyrglm.cv_cluster_lasso(
        x, y, method, clusters=clusters, family="binomial", lambda_min_ratio=0.001, seed=1
    )
    best = cv.index[0]
    print(
        f"{method:>10}: {cv.cvm[best]:.3f} (standard error {cv.cvsd[best]:.3f}), "
        f"{cv.fit.df[best]} columns in {cv.fit.ngroups[best]} clusters"
    )

figure, (left, middle, right) = plt.subplots(1, 3, figsize=(15, 4.5), layout="constrained")
clusters.plot(ax=left)
fits["crl+lasso"].plot(ax=middle)
fits["crl"].fit.plot(ax=right)
figure.savefig("correlated_features.png", dpi=120)
print("\nWrote correlated_features.png")
