"""Where a straight move leaves the face on which a model of the objective holds."""

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import brief, inner
from pyrglm.compiled.lanes import get, put
from pyrglm.penalties.groups import STRENGTH, UNIT, GroupPenalty, inner_product
from pyrglm.solver.iterate import CEILING, FLOOR

_NEVER = 2.0


@inner
@brief
def find_edges(
    penalty: GroupPenalty,
    curves: Floats,
    beta: Floats,
    face: Floats,
    origin: Floats,
    way: Floats,
    reaches: Floats,
) -> float:
    """The share of the way from beta + origin at which the first edge is met; over 1 if none is.

    Each slot's own share goes into `reaches`: negative where it is its group that passes 0.
    """
    floors, ceilings, unit, strength = face[FLOOR], face[CEILING], curves[UNIT], curves[STRENGTH]
    nearest = _NEVER
    for j in range(len(beta)):
        here, step = get(beta, j) + get(origin, j), get(way, j)
        room = here - get(floors, j) if step < 0 else get(ceilings, j) - here
        put(reaches, j, max(room, 0.0) / abs(step) if abs(step) > max(room, 0.0) else _NEVER)
    for g in range(len(penalty.bounds) - 1):
        first, end = get(penalty.bounds, g), get(penalty.bounds, g + 1)
        inward = -inner_product(unit, way, first, end)
        if get(strength, first) > 0 and inward > 0:
            room = inner_product(unit, beta, first, end) + inner_product(unit, origin, first, end)
            if inward > room:
                reach = max(room / inward, 1e-300)
                for j in range(first, end):
                    # A slot that is pinned at a limit, or meets an edge first, holds the group up.
                    is_pinned = get(way, j) == 0 and get(beta, j) + get(origin, j) != 0
                    reach = _NEVER if is_pinned or get(reaches, j) < reach else reach
                for j in range(first, end if reach < 1 else first):
                    put(reaches, j, -reach)
    for j in range(len(beta)):
        nearest = min(nearest, abs(get(reaches, j)))
    return nearest


@inner
@brief
def project(
    beta: Floats,
    face: Floats,
    origin: Floats,
    way: Floats,
    reaches: Floats,
    length: float,
    out: Floats,
) -> None:
    """The move for this share of the way, held at the edges that it has reached."""
    floors, ceilings = face[FLOOR], face[CEILING]
    for j in range(len(beta)):
        here, step, reach = get(beta, j), get(way, j), get(reaches, j)
        edge = 0.0 if reach < 0 else get(floors, j) if step < 0 else get(ceilings, j)
        put(out, j, edge - here if abs(reach) <= length else get(origin, j) + length * step)
