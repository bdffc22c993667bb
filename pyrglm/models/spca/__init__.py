"""Sparse PCA as in R's sparsepca and elasticnet packages, and a path of such fits."""
