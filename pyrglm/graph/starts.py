"""Positive definite matrices from which a component's sweeps can begin."""

from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.graph.block import Block
from pyrglm.graph.optimality import unit_factor
from pyrglm.graph.problem import Problem


class Matrices(NamedTuple):
    """A covariance and its inverse, on the scale of s."""

    w: Floats
    wi: Floats


class Part(NamedTuple):
    """A component as dense matrices on the unit scale. The solution has a unit diagonal."""

    s: Floats
    penalties: Floats
    scale: Floats  # multiplies a covariance to the unit scale, and a precision from it
    members: Ints
    entries: tuple[Ints, ...]  # its place in the whole matrices
    floor: float  # the least yardstick for a violation


def dense_part(problem: Problem, members: Ints, floor: float) -> Part:
    entries, scales = np.ix_(members, members), problem.scales[members]
    scale = np.outer(scales, scales)
    limits = problem.limits[0, members] if len(problem.limits) == 1 else problem.limits[entries]
    s, penalties = problem.s[entries] * scale, problem.factors[members, None] * limits * scale
    np.fill_diagonal(penalties, problem.diagonal[members] * scale.diagonal())
    return Part(s, penalties, scale, members, entries, floor)


def shrunk(part: Part) -> Floats:
    """s with its correlations shrunk as the penalties allow. If s is positive semi-definite, this
    is positive definite wherever the diagonal or all the rest of a row is penalised."""
    sizes = np.abs(part.s)
    shares = np.divide(part.penalties, sizes, np.ones_like(sizes), where=sizes > part.penalties)
    np.fill_diagonal(shares, 1)
    kept = 1 - shares.min(axis=1) / 2
    w = part.s * np.outer(kept, kept)
    np.fill_diagonal(w, 1)
    return w


def start_warm(block: Block, part: Part, start: Matrices) -> bool:
    """Put an earlier solution in the block, drawn towards s until it is within the penalties.

    Return whether that is positive definite, as it is if both s and the earlier w are.
    """
    gaps = start.w[part.entries] * part.scale - part.s
    np.fill_diagonal(gaps, 0)
    sizes = np.abs(gaps)
    is_outside = (sizes > part.penalties) & (part.penalties > 0)
    share = (part.penalties[is_outside] / sizes[is_outside]).min(initial=1.0)
    w = part.s + share * gaps * (part.penalties > 0)
    np.fill_diagonal(w, 1)
    wi = start.wi[part.entries] / part.scale
    if not (wi.diagonal() > 0).all() or unit_factor(w) is None:
        return False
    slopes = np.where(np.isfinite(part.penalties), wi / -wi.diagonal()[:, None], 0.0)
    np.fill_diagonal(slopes, 0)
    start_at(block, w)
    variables, neighbours = slopes.nonzero()
    block.counts[: len(w)] = counts = np.bincount(variables, minlength=len(w))
    places = np.arange(len(variables)) - (counts.cumsum() - counts)[variables]
    block.neighbours[places, variables] = neighbours
    block.slopes[places, variables] = slopes[variables, neighbours]
    return True


def start_at(block: Block, w: Floats) -> None:
    block.w[:] = 0
    block.w[: len(w), : len(w)] = w
    block.counts[:] = 0
