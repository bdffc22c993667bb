"""Checks of pyrglm against cvxpy and live R (`parity`), and the race against them (`benchmark`)."""
