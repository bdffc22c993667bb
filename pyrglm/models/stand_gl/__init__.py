"""standGL: the standardised and the ridged group lasso."""
