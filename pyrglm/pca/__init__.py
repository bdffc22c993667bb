"""Solvers for sparse PCA. With G the Gram matrix over its largest eigenvalue, they minimise

trace((I - A B') G (I - B A')) / 2 + alpha |B|_1 + beta |B|^2 / 2,    where A'A = I.
"""
