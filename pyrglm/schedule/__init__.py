"""Cyclic coordinate descent with strong rules, in the order that glmnet's authors published.

Friedman, Hastie and Tibshirani (2010) give the sweeps, Tibshirani et al. (2012) the strong set,
and Simon, Friedman and Hastie (2013) the steps for a row of several responses. The exact solver
stops at the optimum by any route. Here the route is the point: it decides where the steps stop.
"""
