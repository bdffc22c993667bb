"""The smooth part of the optimality conditions in plain NumPy, for every model's `verify`.

Arrays are variables or rows, by responses, by solutions.
"""

from collections.abc import Iterator

import numpy as np

from pyrglm.arrays import Bools, Floats
from pyrglm.blocks import Source
from pyrglm.models.centred import CentredColumns
from pyrglm.models.verify_losses import Loss

_ROUNDING = 8 * np.finfo(float).eps
_BLOCK, _LARGEST_BLOCK = 1 << 19, 1 << 23
_NEWTON_STEPS = 100


def in_blocks(count: int, x: Source, responses: int) -> Iterator[slice]:
    step = max(1, max(_BLOCK, min(x.size // 64, _LARGEST_BLOCK)) // (max(x.shape) * responses))
    return (slice(start, start + step) for start in range(0, count, step))


def at_solutions(
    loss: Loss, design: CentredColumns, a0: Floats, beta: Floats
) -> tuple[Floats, Floats, Floats]:
    """The loss, its slopes by row, and the violations of the intercepts' conditions."""
    centred = a0 + np.tensordot(design.centres, beta, 1) * loss.has_intercept
    if loss.family == "multinomial":  # a shift of all classes changes nothing, but costs digits
        centred -= centred[0].copy()
    value, slopes, bend = loss.terms(centred, design.times(beta))
    if not loss.has_intercept:
        return value, slopes, np.where(a0 == 0, 0.0, np.inf)
    # With large column means, float64 holds a0 only to within `slack`. Judge the best value there.
    slack = _ROUNDING * (np.abs(a0) + np.tensordot(np.abs(design.centres), np.abs(beta), 1))
    units = np.eye(loss.responses)[:, None, :, None] + np.zeros_like(a0)
    hessians = np.array([bend(unit).sum(axis=0) for unit in units]).T
    shift = -np.einsum("lij,jl->il", np.linalg.pinv(hessians, 1e-12), slopes.sum(axis=0))
    if loss.family == "multinomial":
        slack = slack.max(axis=0)
    slopes += bend(np.clip(shift, -slack, slack)[None])
    noise = _ROUNDING * np.abs(slopes).sum(axis=0)
    return value, slopes, np.maximum(np.abs(slopes.sum(axis=0)) - noise, 0.0)


def gradient_scale(loss: Loss, design: CentredColumns, x: Source) -> float:
    """About the most that a standardised column can pull on the bare model."""
    if loss.family == "cox":  # whose slopes have no units, and may all be rounding
        return 1.0
    return float(np.abs(null_slopes(loss, design, x, design.varies & False)).sum()) or 1.0


def negligible_share(loss: Loss) -> float:
    """Of `gradient_scale`: a smaller pull on the null model is the error of `null_slopes`."""
    return 1e-8 if loss.family == "cox" else 1e-10  # Cox's Hessian comes from differences


def null_slopes(
    loss: Loss, design: CentredColumns, x: Source, free: Bools, limits: Floats | None = None
) -> Floats:
    """The slopes by row after fitting the intercept and the unpenalised columns, by Newton.

    `limits` has the lower and the upper ones of all columns.
    """
    shape = 1 + int(free.sum()), loss.responses
    size, sd = shape[0] * shape[1], design.sd[free][:, None, None]

    def expand(theta: Floats) -> tuple[Floats, Floats]:
        theta = theta.reshape(*shape, -1)
        beta = np.zeros((len(free), *theta.shape[1:]))
        beta[free] = theta[1:] / sd
        return theta[0] * loss.has_intercept, design.times(beta)

    def collect(by_row: Floats) -> Floats:
        by_column = design.transposed_times(by_row, free)[free] / sd
        return np.vstack([by_row.sum(axis=0)[None] * loss.has_intercept, by_column]).reshape(
            size, -1
        )

    box = np.array([-np.inf, np.inf])[:, None, None] + np.zeros(shape)
    if limits is not None:
        box[:, 1:] = limits[:, free, None] * sd[..., 0] / np.ravel(loss.response_scale)
    (low, high), theta = box.reshape(2, size, 1), np.zeros((size, 1))
    theta[: loss.responses] = loss.first_guess()
    value, slopes, bend = loss.terms(*expand(theta))
    for _ in range(_NEWTON_STEPS):
        blocks = in_blocks(size, x, loss.responses)
        directions = (np.add(*expand(np.eye(size)[:, block])) for block in blocks)
        hessian = np.hstack([collect(bend(direction)) for direction in directions])
        gradient = collect(slopes)
        moves = ~((theta <= low) & (gradient > 0) | (theta >= high) & (gradient < 0))
        step = np.linalg.lstsq(hessian * moves * moves.T, gradient * moves, rcond=1e-13)[0] * moves
        for length in 0.5 ** np.arange(40):
            trial = loss.terms(*expand(moved := (theta - length * step).clip(low, high)))
            if trial.value <= value:
                break
        if not trial.value < value:
            break
        theta, (value, slopes, bend) = moved, trial
    return slopes
