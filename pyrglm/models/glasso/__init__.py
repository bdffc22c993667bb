"""R's glasso package: sparse inverse covariance matrices, and the choice of their penalty."""
