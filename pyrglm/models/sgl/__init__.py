"""SGL: the sparse-group lasso."""
