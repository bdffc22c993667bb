"""The graphical lasso's solver: block coordinate ascent on the covariance, a column at a time."""
