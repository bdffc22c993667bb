"""The counterparts of `glinternet` and `cv_glinternet` in R, which is given our lambdas.

Both sides' `betahat` go into a sparse table. It has a block of rows for every possible group, and
the intercept in its last row.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csc_array

import reference_r
from pyrglm.arrays import Floats, Ints, runs
from pyrglm.designs.pair_variables import CATCONT, CONT, CONTCONT, Layout
from pyrglm.inputs.options import reject_unknown
from pyrglm.interop.counterpart import Counterpart, Path, plain_rows, without_folds
from pyrglm.models.glinternet.cv_result import CvGlinternetFit
from pyrglm.models.glinternet.result import GlinternetFit
from pyrglm.models.glinternet.solutions import Scaling, Solutions
from reference_r.glinternet_package import active_sets


def glinternet(fit: GlinternetFit, x: Any, y: Any, **given: Any) -> Counterpart:
    reject_unknown(given, ("weights", "offset"), "compare_with_r")
    data, scaling = fit._read_again(x, y, **given), fit._solutions.scaling
    options = _options(fit)
    matrix, values, _, notes = plain_rows(
        "glinternet", fit.family, data.x, data.y, data.weights, data.offset
    )

    def run(converged: bool) -> reference_r.RResult:
        arguments = options | dict(reference_r.GLINTERNET_CONVERGED if converged else {})
        return reference_r.glinternet(matrix, values, fit.num_levels, **arguments)

    def read(theirs: Any) -> Path:
        return Path(theirs.lambda_, _table(scaling.layout, active_sets(theirs), theirs.betahat))

    def judge(table: Any) -> Any:
        lambdas = fit.lambda_[: table.shape[1]]
        theirs = replace(fit, lambda_=lambdas, _solutions=_solutions(scaling, table))
        return theirs.verify(x, y, **given)

    ours = Path(fit.lambda_, _table(scaling.layout, fit.active_set, fit.betahat))
    return Counterpart("glinternet", ours, run, read, judge, notes)


def cv_glinternet(cv: CvGlinternetFit, x: Any, y: Any, **given: Any) -> Counterpart:
    return without_folds(glinternet(cv.glinternet_fit, x, y, **given))


def _options(fit: GlinternetFit) -> dict[str, Any]:
    (layout, is_leader, listed), order = fit._candidates, fit._coding.order
    if fit.family not in ("gaussian", "binomial"):
        raise ValueError(f"R's glinternet has no family {fit.family!r}.")
    if len(fit.lambda_) == 1:
        raise ValueError("R's glinternet cannot fit a path of one lambda.")
    options: dict[str, Any] = {"family": fit.family, "lambda_": fit.lambda_}
    options["screen_limit"] = fit.screen_limit
    if listed is not None:
        options["interaction_pairs"] = order[np.column_stack(layout.members(listed))]
    elif not is_leader.all():
        options["interaction_candidates"] = order[is_leader]
    is_restricted = listed is not None or not is_leader.all() or fit.screen_limit is not None
    if is_restricted and (fit.lambda_[1:] <= 0.51 * fit.lambda_[:-1]).any():
        raise ValueError(
            "With restricted pairs, R's glinternet can crash the process where a lambda is half "
            "the one before, or less. Compare a fit with a finer path."
        )
    return options


def _stride(layout: Layout) -> int:
    return max(int(layout.levels.max()) ** 2, 3)


def _widths(layout: Layout, groups: Ints) -> Ints:
    terms, owners = layout.terms_of(groups)
    return np.bincount(owners, layout.cell_counts(terms), len(groups)).astype(np.int64)


def _table(layout: Layout, active: list[Any], betahat: list[Floats]) -> Any:
    count, stride, rows = layout.categorical, _stride(layout), []
    last = len(layout.levels) ** 2 * stride
    for cat, cont, catcat, contcont, catcont in active:
        mains = np.append(cat, cont + count).repeat(2).reshape(-1, 2)
        one, other = np.vstack([mains, catcat, contcont + count, np.add(catcont, [0, count])]).T
        keys = layout.keys(one, other)
        widths = _widths(layout, keys)
        places = runs(0 * widths, widths)
        for g in (one > other).nonzero()[0]:  # R may list the later variable first
            shape, start = (layout.levels[one[g]], layout.levels[other[g]]), widths[:g].sum()
            turned = np.arange(widths[g]).reshape(shape).T.ravel() if one[g] < count else [1, 0, 2]
            places[start : start + widths[g]] = turned
        rows.append(np.append(last, keys.repeat(widths) * stride + places))
    columns = np.arange(len(rows)).repeat(list(map(len, rows)))
    entries = np.concatenate(betahat), (np.concatenate(rows), columns)
    return csc_array(entries, (last + 1, len(rows)))


def _solutions(scaling: Scaling, table: Any) -> Solutions:
    """The inverse of `_table` and of `betahat`. It leaves out the norms, as `verify` finds them."""
    layout, stride, entries = scaling.layout, _stride(scaling.layout), table.tocoo()
    groups = np.unique(entries.row // stride)[:-1].astype(np.int64)
    widths, (terms, _) = _widths(layout, groups), layout.terms_of(groups)
    rows, bounds = runs(groups * stride, widths), np.append(0, widths.cumsum())
    values = np.zeros((len(rows) + 1, table.shape[1]))
    values[rows.searchsorted(entries.row), entries.col] = entries.data
    a0, centre, scale = values[-1], scaling.origin + scaling.shift, scaling.scale
    members = np.column_stack(layout.members(groups)) - layout.categorical
    blocks = np.split(values[:-1], bounds[1:-1])
    for kind, (a, b), block in zip(layout.kinds(groups), members, blocks, strict=False):
        if kind == CONT:
            a0 += block[0] * centre[a]
            block *= scale[a]
        elif kind == CONTCONT:
            a0 += block[0] * centre[a] + block[1] * centre[b] + block[2] * centre[a] * centre[b]
            block[:2] += np.outer(centre[[b, a]], block[2])
            block *= np.array([[scale[a]], [scale[b]], [scale[a] * scale[b]]])
        elif kind == CATCONT:
            by_level, slopes = np.split(block, 2)
            by_level += slopes * centre[b]
            slopes *= scale[b]
    counts = layout.cell_counts(terms)
    columns = terms.repeat(counts), runs(0 * counts, counts)
    return Solutions(scaling, a0, groups, np.empty((0, 0)), bounds, *columns, values[:-1])
