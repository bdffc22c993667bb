"""The columns of a stacked design's working set, in compiled form."""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints, Numbers
from pyrglm.compiled.jit import brief, with_methods
from pyrglm.compiled.lanes import LANES, get, put
from pyrglm.compiled.vectors import aligned_zeros, clear, fill, summed
from pyrglm.designs.columns import Storage
from pyrglm.designs.dense_storage import DenseStorage, SingleStorage
from pyrglm.designs.shared_lines import InLanes, InPairs, InTiles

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
    marks: Ints  # scratch from here on
    places: Ints
    stage: Numbers
    shared_homes: Ints
    listed: Ints  # lines, for each response
    raw: Numbers  # a number for each of those
    raw_lanes: Numbers
    counts: Ints
    totals: Floats
    total_lanes: Floats

    def rows_of(self, k: int) -> slice:
        first = k * ((self.n + LANES - 1) & -LANES)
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

    def list_line(self, j: int) -> int:
        """Add a slot's line to its response's list, and return its place there."""
        k = get(self.response, j)
        place = get(self.counts, k)
        put(self.counts, k, place + 1)
        self.listed[k, place] = get(self.lines, j)
        return place

    @brief
    def predict(self, beta: Floats, start: int, out: Numbers) -> None:
        totals, stage, served, shared = self.totals, self.stage, 0, 0
        clear(totals)
        # In single precision the columns are standardised already, and only intercepts shift.
        for j in range(min(len(totals), len(beta)) if stage.itemsize == 4 else len(beta)):
            k = get(self.response, j)
            put(totals, k, get(totals, k) + get(beta, j) * get(self.shift, j))
        for k in range(len(totals)):
            fill(out[self.rows_of(k)], totals[k])
            clear(out[self.rows_of(k).stop : self.rows_of(k + 1).start])
            self.counts[k] = 0
        if self.may_share:
            clear(stage[: self.room_count[0] * len(totals)])
            for j in range(len(beta)):
                put(stage, get(self.homes, j), get(beta, j) * get(self.factor, j))
                put(self.marks, get(self.rooms, j) * (get(beta, j) != 0), 1)
                served += get(beta, j) != 0
            shared = self.list_marked(served)
        if shared:
            lines = self.listed[0][:shared]
            self.sharing.add_all(self.storage, lines, self.shared_homes, stage, out)
            return
        for j in range(len(beta)):
            if get(beta, j) * get(self.factor, j) != 0:
                self.raw[get(self.response, j), self.list_line(j)] = get(beta, j) * get(
                    self.factor, j
                )
        for k in range(len(totals)):
            self.storage.add(self.listed[k][: self.counts[k]], self.raw[k], 0, out[self.rows_of(k)])

    @brief
    def correlate(self, slots: Ints, start: int, vector: Numbers, out: Floats) -> None:
        totals = self.totals if out.ndim == 1 else self.total_lanes
        for k in range(len(self.counts)):
            put(totals, k, summed(vector[self.rows_of(k)]))
            self.counts[k] = 0
        if out.ndim == 1:  # noqa: SIM102  (numba drops this branch for lanes)
            if self.may_share and self.correlate_shared(slots, vector, out):
                return
        for t in range(len(slots)):
            put(self.places, t, self.list_line(get(slots, t)))
        raws = self.raw if out.ndim == 1 else self.raw_lanes
        for k in range(len(self.counts)):
            self.storage.dots(self.listed[k][: self.counts[k]], 0, vector[self.rows_of(k)], raws[k])
        for t in range(len(slots)):
            j = get(slots, t)
            k = get(self.response, j)
            product = get(raws[k], get(self.places, t)) * get(self.factor, j)
            put(out, t, get(out, t) + product + get(totals, k) * get(self.shift, j))

    @brief
    def correlate_shared(self, slots: Ints, vector: Numbers, out: Floats) -> bool:
        stage = self.stage
        for t in range(len(slots)):
            put(self.marks, get(self.rooms, get(slots, t)), 1)
        shared = self.list_marked(len(slots))
        if shared:
            clear(stage[: self.room_count[0] * len(self.counts)])
            lines = self.listed[0][:shared]
            self.sharing.dot_all(self.storage, lines, self.shared_homes, vector, stage)
            for t in range(len(slots)):
                j = get(slots, t)
                shift = get(self.totals, get(self.response, j)) * get(self.shift, j)
                put(
                    out,
                    t,
                    get(out, t) + get(stage, get(self.homes, j)) * get(self.factor, j) + shift,
                )
        return shared > 0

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
    capacity, dtype, depth = len(factor), storage.values.dtype, rooms + 6
    sharing: Any = InPairs(responses, np.empty(LANES, np.float32))
    if isinstance(storage, DenseStorage):
        sharing = InTiles(responses, n, np.empty(4))
    elif not isinstance(storage, SingleStorage):
        sharing = InLanes(responses, aligned_zeros(n, LANES), aligned_zeros(depth, LANES))
    lines, response, slot_rooms, homes, places = np.zeros((5, capacity), np.int64)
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
        marks,
        places,
        np.zeros(depth * responses + LANES, dtype),
        shared_homes,
        np.empty((responses, depth), np.int64),
        np.empty((responses, depth), dtype),
        np.empty((responses, depth, LANES), dtype),
        np.empty(responses, np.int64),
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
