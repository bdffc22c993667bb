"""R's grpreg: group and bi-level selection for linear, logistic, Poisson and Cox models."""
