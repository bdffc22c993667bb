"""One solution on the raw scale of x, as R lays it out. Positions count within a type."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints, runs
from pyrglm.designs.pair_variables import CAT, CATCAT, CATCONT, CONT, CONTCONT, Layout
from pyrglm.models.glinternet.solutions import Solutions
from pyrglm.results.frozen import FrozenArrays


class ActiveSet(NamedTuple):
    """The non-zero groups: positions of shape (m,) for main effects, and (m, 2) for pairs."""

    cat: Ints
    cont: Ints
    catcat: Ints
    contcont: Ints
    catcont: Ints


class MainEffects(NamedTuple):
    cat: Any
    cont: Any


class Interactions(NamedTuple):
    catcat: Any
    contcont: Any
    catcont: Any


@dataclass(frozen=True, eq=False)
class GlinternetCoef(FrozenArrays):
    """The effects at one lambda, on the raw scale of x. Positions count from 0 within a type.

    Attributes
    ----------
    main_effects : `cat` and `cont`, each of shape (m,)
        The variables in any active group, pairs included.
    main_effects_coef : `cat` and `cont`
        For each of those, a vector by level, or a number.
    interactions : `catcat`, `contcont` and `catcont`, each of shape (m, 2)
        The smaller position comes first, but the categorical variable in `catcont`.
    interactions_coef : `catcat`, `contcont` and `catcont`
        For each of those, a table by levels, a number, or a slope by level.
    """

    main_effects: MainEffects
    main_effects_coef: MainEffects
    interactions: Interactions
    interactions_coef: Interactions


def active_groups(solutions: Solutions, k: int) -> Ints:
    """Which groups are non-zero in solution k, in R's order of kinds."""
    active = solutions.norms[:, k].nonzero()[0]
    keys = solutions.groups[active]
    return active[np.lexsort((keys, solutions.scaling.layout.kinds(keys)))]


def active_set(solutions: Solutions, k: int) -> ActiveSet:
    layout, keys = solutions.scaling.layout, solutions.groups[active_groups(solutions, k)]
    kinds, members = layout.kinds(keys), _within_type(layout, np.array(layout.members(keys)).T)
    mains = (members[kinds == kind, 0] for kind in (CAT, CONT))
    return ActiveSet(*mains, *(members[kinds == kind] for kind in (CATCAT, CONTCONT, CATCONT)))


def _within_type(layout: Layout, variables: Ints) -> Ints:
    return variables - layout.categorical * (variables >= layout.categorical)


def betahat(solutions: Solutions, k: int) -> Floats:
    """The intercept, and then each active group's block."""
    scaling, layout = solutions.scaling, solutions.scaling.layout
    active = active_groups(solutions, k)
    keys = solutions.groups[active]
    starts, beta = _standardized_blocks(solutions, active, k)
    kinds, (first, second) = layout.kinds(keys), layout.members(keys)
    centre = np.append(np.zeros(layout.categorical), scaling.origin + scaling.shift)
    scale = np.append(np.ones(layout.categorical), scaling.scale)

    at, a = starts[kinds == CONT], first[kinds == CONT]
    beta[at] /= scale[a]
    beta[0] -= beta[at] @ centre[a]

    at, a, b = (part[kinds == CONTCONT] for part in (starts, first, second))
    one, other, both = beta[at] / scale[a], beta[at + 1] / scale[b], beta[at + 2] / scale[a]
    both /= scale[b]
    beta[at], beta[at + 1], beta[at + 2] = one - both * centre[b], other - both * centre[a], both
    beta[0] -= beta[at] @ centre[a] + other @ centre[b]

    at, a, b = (part[kinds == CATCONT] for part in (starts, first, second))
    levels = layout.levels[a]
    slopes, b = runs(at + levels, levels), b.repeat(levels)
    beta[slopes] /= scale[b]
    beta[runs(at, levels)] -= beta[slopes] * centre[b]
    return beta


def _standardized_blocks(solutions: Solutions, active: Ints, k: int) -> tuple[Ints, Floats]:
    """Where each of these groups starts in a vector of the intercept and all their cells."""
    layout = solutions.scaling.layout
    terms, owners = layout.terms_of(solutions.groups[active])
    widths = layout.cell_counts(terms)
    starts, beta = 1 + widths.cumsum() - widths, np.zeros(1 + widths.sum())
    sizes = np.diff(solutions.bounds)[active]
    columns = runs(solutions.bounds[active], sizes)
    # Every term has a column, so the terms change where the group or the key does.
    is_next = np.diff([active.repeat(sizes), solutions.columns[columns]], prepend=-1).any(axis=0)
    beta[starts[is_next.cumsum() - 1] + solutions.cells[columns]] = solutions.values[columns, k]
    beta[0] = solutions.a0[k]
    return starts[owners.searchsorted(np.arange(len(active)))], beta


def split_effects(layout: Layout, active: ActiveSet, beta: Floats) -> GlinternetCoef:
    """Move the main effects that each pair carries to their variables."""
    levels, end = layout.levels.tolist(), 1
    by_cat: dict[int, Any] = {}
    by_cont: dict[int, Any] = {}

    def take(count: int) -> Floats:
        nonlocal end
        end += count
        return beta[end - count : end]

    def add(effects: dict[int, Any], position: int, effect: Any) -> None:
        effects[position] = effects.get(position, 0.0) + effect

    tables, products, slopes = [], [], []
    for a in active.cat.tolist():
        add(by_cat, a, take(levels[a]))
    for a in active.cont.tolist():
        add(by_cont, a, take(1)[0])
    for a, b in active.catcat.tolist():
        table = take(levels[a] * levels[b]).reshape(levels[b], levels[a]).T
        by_row, by_column = table.sum(axis=1) / levels[b], table.sum(axis=0) / levels[a]
        add(by_cat, a, by_row)
        add(by_cat, b, by_column)
        tables.append(table - by_row[:, None] - by_column)
    for a, b in active.contcont.tolist():
        one, other, both = take(3).tolist()
        add(by_cont, a, one)
        add(by_cont, b, other)
        products.append(both)
    for a, b in active.catcont.tolist():
        add(by_cat, a, take(levels[a]))
        add(by_cont, b, mean := (own := take(levels[a])).sum() / levels[a])
        slopes.append(own - mean)
    cats, conts = sorted(by_cat), sorted(by_cont)
    return GlinternetCoef(
        MainEffects(np.array(cats, np.int64), np.array(conts, np.int64)),
        MainEffects([by_cat[a] for a in cats], np.array([by_cont[a] for a in conts])),
        Interactions(active.catcat, active.contcont, active.catcont),
        Interactions(tables, np.array(products), slopes),
    )
