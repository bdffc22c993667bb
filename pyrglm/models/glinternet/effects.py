"""One solution's effects as a labelled table."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pyrglm.models.glinternet.coding import Coding
from pyrglm.models.glinternet.coefficients import GlinternetCoef

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = ("kind", "variable", "level", "variable_2", "level_2")

# A variable's name, and its level if it is categorical.
Part = tuple[Any, Any]


def effects_table(coef: GlinternetCoef, intercept: float, coding: Coding) -> "pd.DataFrame":
    import pandas as pd

    terms, labels, values = ["(Intercept)"], [["intercept", *[None] * 4]], [intercept]
    for kind, parts, value in _effects(coef, coding):
        terms.append(":".join(f"{v}" if at is None else f"{v}[{at}]" for v, at in parts))
        labels.append([kind, *parts[0], *(parts[1] if len(parts) > 1 else (None, None))])
        values.append(value)
    table = pd.DataFrame(labels, pd.Index(terms, name="term"), pd.Index(_COLUMNS), dtype=object)
    return table.assign(coefficient=values)


def _effects(coef: GlinternetCoef, coding: Coding) -> Iterator[tuple[str, list[Part], float]]:
    names, order, count = coding.variable_names(), coding.order, coding.layout.categorical

    def levels(a: int) -> Iterator[tuple[int, Part]]:
        labels = coding.labels[order[a]] or range(coding.num_levels[order[a]])
        return enumerate((names[a], label) for label in labels)

    def number(a: int) -> Part:
        return names[count + a], None

    mains, values = coef.main_effects, coef.main_effects_coef
    for a, by_level in zip(mains.cat, values.cat, strict=True):
        yield from (("cat", [part], by_level[k]) for k, part in levels(a))
    for a, value in zip(mains.cont, values.cont, strict=True):
        yield "cont", [number(a)], value
    pairs, (tables, products, slopes) = coef.interactions, coef.interactions_coef
    for (a, b), table in zip(pairs.catcat, tables, strict=True):
        for i, one in levels(a):
            yield from (("catcat", [one, other], table[i, j]) for j, other in levels(b))
    for (a, b), value in zip(pairs.contcont, products, strict=True):
        yield "contcont", [number(a), number(b)], value
    for (a, b), by_level in zip(pairs.catcont, slopes, strict=True):
        yield from (("catcont", [part, number(b)], by_level[k]) for k, part in levels(a))
