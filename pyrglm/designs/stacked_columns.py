"""The columns of a stacked design's working set, in compiled form."""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints, Numbers
from pyrglm.compiled.jit import brief, with_methods
from pyrglm.compiled.lanes import LANES, get, padded, put
from pyrglm.compiled.vectors import aligned_zeros, clear, fill, summed
from pyrglm.designs.columns import Storage, precision_of
from pyrglm.designs.dense_storage import DenseStorage, SingleStorage
from pyrglm.designs.shared_lines import InLanes, InPairs, InTiles

_SHARED, _SHIFTED = range(2)
_LEAST_SHARE = 0.45  # of the responses, that lines must serve for sharing them to pay


@with_methods
class StackedColumns(NamedTuple):
    """As `Columns`. All rows are one block, so `start` is 0.

    Slots of one variable may have the same room. Where most lines serve most responses, `sharing`
    takes all responses at once. Room 0 is for slots with no line, and room 1 pads lists.
    """

    storage: Storage
    sharing: Any
    may_share: bool
    n: int  # the rows of one response
    lines: Ints
    factor: Floats
    shift: Floats
    response: Ints
    rooms: Ints
    homes: Ints  # K times the room, plus the response
    room_lines: Ints
    room_count: Ints  # one entry: the rooms in use
    sizes: Ints  # in focus: the lines that are shared, or 0; and the slots up to the last shift
    places: Ints  # of each slot in focus: in `stage` if lines are shared, or else in `raw`
    kinds: Ints  # their responses
    scaling: Floats  # their factors and shifts
    shared_homes: Ints
    listed: Ints  # lines, for each response
    counts: Ints
    marks: Ints  # scratch from here on
    chosen: Ints
    coef: Floats
    stage: Numbers
    raw: Numbers  # a number for each place in `listed`
    raw_lanes: Numbers
    totals: Floats
    total_lanes: Floats

    def rows_of(self, k: int) -> slice:
        first = k * padded(self.n)
        return slice(first, first + self.n)

    @brief
    def list_marked(self, served: int) -> int:
        """List the marked rooms and return how many; or 0, if they serve too few slots."""
        count, lines, homes, responses = 0, self.listed[0], self.shared_homes, len(self.counts)
        for room in range(2, self.room_count[0]):
            put(lines, count, get(self.room_lines, room))
            put(homes, count, room * responses)
            count += get(self.marks, room)
            put(self.marks, room, 0)
        if served < _LEAST_SHARE * count * responses:
            return 0
        while count % 4:
            lines[count], homes[count] = lines[0], responses
            count += 1
        return count

    @brief
    def aim(self, slots: Ints, may_share: bool) -> None:
        """As `focus`, with the lines listed once for all responses or else for each."""
        factors, shifts, shifted = self.scaling[0], self.scaling[1], 0
        for t in range(len(slots)):
            j = get(slots, t)
            put(factors, t, get(self.factor, j))
            put(shifts, t, get(self.shift, j))
            put(self.kinds, t, get(self.response, j))
            put(self.places, t, get(self.homes, j))
            put(self.marks, get(self.rooms, j), may_share)
            shifted = t + 1 if get(self.shift, j) != 0 else shifted
        self.sizes[_SHARED] = self.list_marked(len(slots)) if may_share else 0
        self.sizes[_SHIFTED] = shifted
        if self.sizes[_SHARED] == 0:
            for k in range(len(self.counts)):
                put(self.counts, k, 0)
            for t in range(len(slots)):
                k = get(self.kinds, t)
                place = get(self.counts, k)
                put(self.counts, k, place + 1)
                put(self.listed[k], place, get(self.lines, get(slots, t)))
                put(self.places, t, k * self.listed.shape[1] + place)

    def focus(self, slots: Ints) -> None:
        self.aim(slots, self.may_share)

    @brief
    def predict(self, beta: Floats, start: int, out: Numbers) -> None:
        count = 0
        for j in range(len(beta)):
            put(self.chosen, count, j)
            put(self.coef, count, get(beta, j))
            count += get(beta, j) != 0
        self.focus(self.chosen[:count])
        self.sum_focused(self.coef[:count], start, out)

    def correlate(self, slots: Ints, start: int, vector: Numbers, out: Floats) -> None:
        self.aim(slots, self.may_share and out.ndim == 1)
        self.dot_focused(start, vector, out[: len(slots)])

    @brief
    def sum_focused(self, coef: Floats, start: int, out: Numbers) -> None:
        totals, shared, depth = self.totals, self.sizes[_SHARED], self.listed.shape[1]
        factors, shifts = self.scaling[0], self.scaling[1]
        clear(totals)
        for t in range(self.sizes[_SHIFTED]):
            k = get(self.kinds, t)
            put(totals, k, get(totals, k) + get(coef, t) * get(shifts, t))
        for k in range(len(totals)):
            fill(out[self.rows_of(k)], totals[k])
            clear(out[self.rows_of(k).stop : self.rows_of(k + 1).start])
        staged = self.stage[: self.room_count[0] * len(totals)] if shared else self.raw
        clear(staged[: len(staged) if shared else 0])
        for t in range(len(coef)):
            put(staged, get(self.places, t), get(coef, t) * get(factors, t))
        if shared:
            lines = self.listed[0][:shared]
            self.sharing.add_all(self.storage, lines, self.shared_homes, self.stage, out)
        for k in range(0 if shared else len(totals)):
            lines = self.listed[k][: self.counts[k]]
            self.storage.add(lines, staged[k * depth :], 0, out[self.rows_of(k)])

    @brief
    def dot_focused(self, start: int, vector: Numbers, out: Floats) -> None:
        totals = self.totals if out.ndim == 1 else self.total_lanes
        staged, shared = self.raw if out.ndim == 1 else self.raw_lanes, self.sizes[_SHARED]
        factors, shifts, depth = self.scaling[0], self.scaling[1], self.listed.shape[1]
        if out.ndim == 1:  # noqa: SIM102  (numba drops this branch for lanes)
            if shared:
                staged, lines = self.stage, self.listed[0][:shared]
                clear(staged[: self.room_count[0] * len(self.counts)])
                self.sharing.dot_all(self.storage, lines, self.shared_homes, vector, staged)
        for k in range(0 if shared else len(self.counts)):
            lines = self.listed[k][: self.counts[k]]
            self.storage.dots(lines, 0, vector[self.rows_of(k)], staged[k * depth :])
        for t in range(len(out)):
            put(out, t, get(out, t) + get(staged, get(self.places, t)) * get(factors, t))
        for k in range(len(self.counts) if self.sizes[_SHIFTED] else 0):
            put(totals, k, summed(vector[self.rows_of(k)]))
        for t in range(self.sizes[_SHIFTED]):
            put(out, t, get(out, t) + get(totals, get(self.kinds, t)) * get(shifts, t))

    @brief
    def lay_out(self, slots: Ints, start: int, out: Numbers) -> None:
        clear(out)
        for lane in range(len(slots)):
            j = get(slots, lane)
            rows, shift = out[self.rows_of(get(self.response, j))], get(self.shift, j)
            self.storage.add_line(get(self.lines, j), get(self.factor, j), 0, lane, rows)
            if shift != 0:
                for i in range(len(rows)):
                    rows[i, lane] += shift

    @brief
    def squares(self, weights: Floats, out: Floats) -> None:
        for k in range(len(self.totals)):
            self.totals[k] = summed(weights[self.rows_of(k)])
        for j in range(len(out)):
            k, line = get(self.response, j), get(self.lines, j)
            rows, total = weights[self.rows_of(k)], get(self.totals, k)
            put(out, j, self.storage.square(line, self.factor[j], self.shift[j], rows, total))


def stacked_columns(
    storage: Any, factor: Floats, shift: Floats, n: int, responses: int, rooms: int
) -> StackedColumns:
    """Empty slots. With fewer rooms than slots, lines may be shared."""
    capacity, dtype, depth = len(factor), precision_of(storage.values), rooms + 6
    sharing: Any = InPairs(responses, np.empty(LANES, np.float32))
    if isinstance(storage, DenseStorage):
        sharing = InTiles(responses, n, np.empty(4))
    elif not isinstance(storage, SingleStorage):
        sharing = InLanes(responses, aligned_zeros(n, LANES), aligned_zeros(depth, LANES))
    lines, response, slot_rooms, homes, places, kinds, chosen = np.zeros((7, capacity), np.int64)
    room_lines, marks, shared_homes = np.zeros((3, depth), np.int64)
    return StackedColumns(
        storage,
        sharing,
        rooms < capacity and not (isinstance(storage, DenseStorage) and storage.by_row),
        n,
        lines,
        factor,
        shift,
        response,
        slot_rooms,
        homes,
        room_lines,
        np.full(1, 2),
        np.zeros(2, np.int64),
        places,
        kinds,
        np.empty((2, capacity)),
        shared_homes,
        np.empty((responses, depth), np.int64),
        np.empty(responses, np.int64),
        marks,
        chosen,
        np.empty(capacity),
        np.zeros(depth * responses + LANES, dtype),
        np.empty(responses * depth, dtype),
        np.empty((responses * depth, LANES), dtype),
        np.empty(responses),
        np.empty((responses, LANES)),
    )


def seat_stacked(
    held: StackedColumns, slots: Ints, response: Ints, rooms: Ints, lines: Ints
) -> None:
    """Put lines into slots, whose factors are set already."""
    rooms = (rooms + 2) * (held.factor[slots] != 0)
    held.lines[slots], held.response[slots], held.rooms[slots] = lines, response, rooms
    held.homes[slots], held.room_lines[rooms] = rooms * len(held.counts) + response, lines
    held.room_count[0] = max(held.room_count[0], rooms.max(initial=0) + 1)
