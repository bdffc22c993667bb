"""glmnet: elastic net paths for generalised linear models."""
