"""Spline bases: for one variable, and for every column of x."""
