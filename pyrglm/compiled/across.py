"""Eight lanes that lie apart: the same entry of each row of an array of eight rows."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from pyrglm.compiled.lanes import LANES, LanesType, spread


def _places(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    apart = builder.sdiv(builder.extract_value(array.strides, 0), array.itemsize)
    items = [builder.add(args[1], builder.mul(apart, apart.type(lane))) for lane in range(LANES)]
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, args[1], apart)
        cgutils.do_boundscheck(context, builder, items[-1], array.nitems)
    return [builder.gep(array.data, [item]) for item in items]


@intrinsic
def get_across(typing: Any, array: Any, index: Any) -> Any:
    """The lanes array[lane].flat[index], of an array of eight rows."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = context.get_value_type(signature.return_type)(ir.Undefined)
        for lane, place in enumerate(_places(context, builder, signature, args)):
            lanes = builder.insert_element(lanes, builder.load(place), cgutils.int32_t(lane))
        return lanes

    return (LanesType(array.dtype)(array, types.intp), build) if array.layout == "C" else None


@intrinsic
def put_across(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = spread(context, builder, args[2], value, LanesType(array.dtype))
        for lane, place in enumerate(_places(context, builder, signature, args)):
            builder.store(builder.extract_element(lanes, cgutils.int32_t(lane)), place)

    return (types.none(array, types.intp, value), build) if array.layout == "C" else None
