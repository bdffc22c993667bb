"""Where a straight move leaves the face on which a model of the objective holds."""

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import brief, inner
from pyrglm.compiled.lanes import get, put
from pyrglm.penalties.groups import STRENGTH, UNIT
from pyrglm.solver.free_model import BETA, ROOM_ABOVE, ROOM_BELOW, FreeModel

_NEVER = 2.0


@inner
def find_edges(model: FreeModel, origin: Floats, way: Floats, reaches: Floats) -> float:
    """The share of the way from beta + origin at which the first edge is met; over 1 if none is.

    Each slot's own share goes into `reaches`: negative where it is its group that passes 0.
    """
    beta, below, above = model.table[BETA], model.table[ROOM_BELOW], model.table[ROOM_ABOVE]
    unit, strength, met = model.table[UNIT], model.table[STRENGTH], 0
    for t in range(len(way)):
        put(reaches, t, get(beta, t) + get(origin, t))
    model.sum_groups(unit, way, model.sums)
    model.sum_groups(unit, reaches, model.other_sums)
    along, rooms = model.sums, model.other_sums
    for t in range(len(way)):
        here, step = get(origin, t), get(way, t)
        room = max(here - get(below, t) if step < 0 else get(above, t) - here, 0.0)
        put(reaches, t, room / abs(step) if abs(step) > room else _NEVER)
        passes = (get(strength, t) > 0) & (-get(along, t) > max(get(rooms, t), 0.0))
        met += passes | (abs(step) > room)
    return _nearest(model, origin, way, along, rooms, reaches) if met else _NEVER


@inner
@brief
def _nearest(
    model: FreeModel, origin: Floats, way: Floats, along: Floats, rooms: Floats, reaches: Floats
) -> float:
    """Add the groups that pass 0 to the reaches, and return the least."""
    beta, strength, nearest = model.table[BETA], model.table[STRENGTH], _NEVER
    for g in range(model.counts[1] - 1):
        first, end = get(model.group_bounds, g), get(model.group_bounds, g + 1)
        inward, room = -get(along, first), get(rooms, first)
        if get(strength, first) > 0 and inward > max(room, 0.0):
            reach = max(room / inward, 1e-300)
            for t in range(first, end):
                # A slot that is pinned at a limit, or meets an edge first, holds the group up.
                is_pinned = get(way, t) == 0 and get(beta, t) + get(origin, t) != 0
                reach = _NEVER if is_pinned or get(reaches, t) < reach else reach
            for t in range(first, end if reach < 1 else first):
                put(reaches, t, -reach)
    for t in range(len(way)):
        nearest = min(nearest, abs(get(reaches, t)))
    return nearest


@inner
@brief
def project(
    model: FreeModel, origin: Floats, way: Floats, reaches: Floats, length: float, out: Floats
) -> None:
    """The move for this share of the way, held at the edges that it has reached."""
    beta, below, above = model.table[BETA], model.table[ROOM_BELOW], model.table[ROOM_ABOVE]
    for t in range(len(way)):
        step, reach = get(way, t), get(reaches, t)
        edge = -get(beta, t) if reach < 0 else get(below, t) if step < 0 else get(above, t)
        put(out, t, edge if abs(reach) <= length else get(origin, t) + length * step)
