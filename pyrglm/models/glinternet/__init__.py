"""glinternet: pairwise interactions under strong hierarchy."""
