"""The race against R and the fastest Python peers: `sh scripts/benchmark`."""
