"""The public `glmnet_measures`."""

from pyrglm.families import Family, gaussian
from pyrglm.inputs.options import choice, suggests_arguments
from pyrglm.models.family_rules import NAMED
from pyrglm.selection import measures


@suggests_arguments
def glmnet_measures(family: str | Family = "all") -> list[str] | dict[str, list[str]]:
    """The values of `type_measure` that suit a family, the default first.

    Parameters
    ----------
    family : str or family object
        A family's name; "GLM" for family objects; or "all", for a dict by family.

    Examples
    --------
    >>> pyrglm.glmnet_measures("cox")
    ['deviance', 'C']
    """
    table = {name: list(rules.measures) for name, rules in NAMED.items()}
    table["GLM"] = list(measures.family_measures(gaussian()))
    name = "GLM" if isinstance(family, Family) else choice(family, "family", ("all", *table))
    return table if name == "all" else table[name]
