"""The Cox model outside the solver: its likelihood, scores of predictions, and survival curves."""
