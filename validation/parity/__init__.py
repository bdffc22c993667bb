"""One table of cases, run through pyrglm, cvxpy and live R: `python -m validation.parity`."""
