"""The cluster lassos: lassos and group lassos on clusters of correlated columns."""
