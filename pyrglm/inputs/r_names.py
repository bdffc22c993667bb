"""What to write in place of a name from an R script."""

from collections.abc import Collection

from pyrglm.inputs.options import did_you_mean

_GENERICS = ("coef", "deviance", "plot", "predict", "residuals", "select", "summary", "survfit")


def hint(name: str, exported: Collection[str]) -> str:
    """A sentence for a name that the package lacks, or nothing."""
    if name in _GENERICS:
        return f" R's generics are methods: write fit.{name}(...)."
    if name in ("cv", "assess", "relax", "roc", "confusion"):
        return f" A dot in R's names is an underscore, as in {name}_glmnet."
    functions = [known for known in exported if known.islower()]
    return did_you_mean(name, functions if name.isupper() or name[:1].islower() else exported)
