"""Clusters of correlated columns."""
