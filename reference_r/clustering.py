"""Clusters of columns from base R's `cancor` and `hclust`. Labels count from 1, by appearance."""

from typing import Any

from reference_r.conversion import from_r, to_r
from reference_r.runtime import defined

_CANONICAL = """function(x) {
    labels <- seq_len(ncol(x))
    partitions <- rho <- NULL
    while (length(unique(labels)) > 1) {
        pairs <- utils::combn(unique(labels), 2)
        values <- apply(pairs, 2, function(pair) {
            stats::cancor(x[, labels == pair[1]], x[, labels == pair[2]])$cor[1]
        })
        partitions <- rbind(partitions, match(labels, unique(labels)))
        rho <- c(rho, max(values))
        top <- pairs[, which.max(values)]
        labels[labels == top[2]] <- top[1]
    }
    list(partitions = partitions, rho = rho)
}"""
_AVERAGE = """function(x) {
    tree <- stats::hclust(stats::as.dist(1 - abs(stats::cor(x))), "average")
    list(partitions = t(stats::cutree(tree, ncol(x):2)), rho = 1 - tree$height)
}"""


def cluster_history(x: Any, method: str) -> tuple[Any, Any]:
    """For "canonical" or "correlation": a row of labels before each merge, and its correlation.

    >>> partitions, rho = cluster_history(x, "canonical")
    """
    found = from_r(defined({"canonical": _CANONICAL, "correlation": _AVERAGE}[method])(to_r(x)))
    return found["partitions"], found["rho"]
