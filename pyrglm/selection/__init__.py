"""Choosing lambda: R's random numbers, folds, measures and the cross-validation loop."""
