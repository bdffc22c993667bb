"""Lanes from scattered entries, and the transpose of a tile of eight by eight."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from pyrglm.compiled.lanes import LANES, LanesType


def _address(context: Any, builder: Any, kind: Any, value: Any, index: Any, reach: int = 0) -> Any:
    """Of an entry of a contiguous array, counted along its memory."""
    array = context.make_array(kind)(context, builder, value)
    if context.enable_boundscheck:
        for item in (index, builder.add(index, index.type(reach))):
            cgutils.do_boundscheck(context, builder, item, array.nitems)
    return builder.gep(array.data, [index])


@intrinsic
def picked(typing: Any, vector: Any, positions: Any, first: Any) -> Any:
    """The entries of the vector at `positions[first : first + 8]`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = context.get_value_type(signature.return_type)(ir.Undefined)
        for lane in range(LANES):
            place = builder.add(args[2], args[2].type(lane))
            position = builder.load(_address(context, builder, positions, args[1], place))
            entry = builder.load(_address(context, builder, vector, args[0], position))
            lanes = builder.insert_element(lanes, entry, cgutils.int32_t(lane))
        return lanes

    return LanesType(vector.dtype)(vector, positions, types.intp), build


@intrinsic
def transpose_tile(
    typing: Any, source: Any, start: Any, stride: Any, target: Any, to: Any, step: Any
) -> Any:
    """Read rows `stride` apart from `start`, and write them as the columns of rows `step` apart
    from `to`. Both arrays are contiguous, and positions count along their memory."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = context.get_value_type(LanesType(source.dtype)).as_pointer()

        def row(kind: Any, matrix: Any, k: int) -> Any:
            array, first, apart = matrix
            index = builder.add(first, builder.mul(apart, apart.type(k)))
            address = _address(context, builder, kind, array, index, LANES - 1)
            return builder.bitcast(address, pointer)

        rows = [builder.load(row(source, args[:3], k), align=4) for k in range(LANES)]
        order = ir.VectorType(cgutils.int32_t, LANES)
        for bit in (4, 2, 1):  # swap this bit of the row with that of the column
            low = [LANES + k - bit if k & bit else k for k in range(LANES)]
            for k in (k for k in range(LANES) if not k & bit):
                pair = rows[k], rows[k + bit]
                rows[k] = builder.shuffle_vector(*pair, order(low))
                rows[k + bit] = builder.shuffle_vector(*pair, order([i + bit for i in low]))
        for k in range(LANES):
            builder.store(rows[k], row(target, args[3:], k), align=4)

    whole = types.intp
    return types.none(source, whole, whole, target, whole, whole), build
