"""Strips of 64 bytes: the widest vector registers, in either precision.

A strip covers consecutive entries of a vector. Of an array of eight columns it covers one row, or
two rows interleaved. `count` says how many entries or rows there are; the rest read as 0.
"""

import platform
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, codegen, config, types
from numba.extending import intrinsic

from pyrglm.compiled.lanes import LANES, LanesType, shuffled, spread

_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
# With 32 registers of a whole strip each, a loop can keep twice the sums in flight.
HAS_MANY_REGISTERS = "+avx512f" in _FEATURES
# numba has no half precision, so its bits are kept as integers. Old processors cannot convert it.
HALF = (
    np.uint16 if "+f16c" in _FEATURES or platform.machine() in ("arm64", "aarch64") else np.float32
)
_LARGEST = {types.uint16: 6e4, types.float32: 1e15}
_BITS = 512


def _strip_type(array: Any) -> LanesType:
    return LanesType(array.dtype, _BITS // array.dtype.bitwidth)


def _rows(array: Any) -> int:
    return _strip_type(array).width // (LANES if array.ndim == 2 else 1)


def _access(
    context: Any, builder: Any, kinds: Any, args: Any, width: int, value: Any = None
) -> Any:
    """Read, or write the value to, `width` numbers. The arguments are (array, index, count)."""
    array = context.make_array(kinds[0])(context, builder, args[0])
    per_row, whole = LANES if kinds[0].ndim == 2 else 1, cgutils.int32_t
    start, count = (
        builder.mul(context.cast(builder, args[k], kinds[k], types.intp), cgutils.intp_t(per_row))
        for k in (1, 2)
    )
    if context.enable_boundscheck:
        for item in (start, builder.add(start, builder.sub(count, count.type(1)))):
            cgutils.do_boundscheck(context, builder, item, array.nitems)
    limit = spread(context, builder, count, types.intp, LanesType(types.int32, width))
    mask = builder.icmp_signed("<", ir.VectorType(whole, width)(list(range(width))), limit)
    kind = context.get_value_type(LanesType(kinds[0].dtype, width))
    pointer = builder.bitcast(builder.gep(array.data, [start]), kind.as_pointer())
    name = f"v{width}{'f' if kinds[0].dtype in types.real_domain else 'i'}{kinds[0].dtype.bitwidth}"
    if value is None:
        verb, result, operands = "load", kind, [pointer, whole(2), mask, kind(None)]
    else:
        verb, result, operands = "store", ir.VoidType(), [value, pointer, whole(2), mask]
    signature = ir.FunctionType(result, [operand.type for operand in operands])
    function = f"llvm.masked.{verb}.{name}.p0"
    return builder.call(
        cgutils.get_or_insert_function(builder.module, signature, function), operands
    )


def _interleaving(array: Any) -> list[int]:
    """For each lane of a strip, its place in memory."""
    rows, width = _rows(array), _strip_type(array).width
    return [k % rows * (width // rows) + k // rows for k in range(width)]


@intrinsic
def strip_rows(typing: Any, array: Any) -> Any:
    """How many entries or rows a strip of this array covers."""
    return types.intp(array), lambda *_: cgutils.intp_t(_rows(array))


@intrinsic
def zero_strip(typing: Any, array: Any) -> Any:
    strip = _strip_type(array)
    return strip(array), lambda context, *_: context.get_value_type(strip)(None)


@intrinsic
def read_strip(typing: Any, array: Any, index: Any, count: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        strip = _access(context, builder, signature.args, args, _strip_type(array).width)
        return shuffled(builder, strip, _interleaving(array))

    return (_strip_type(array)(array, index, count), build) if array.layout == "C" else None


@intrinsic
def write_strip(typing: Any, array: Any, index: Any, count: Any, strip: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        places = _interleaving(array)
        value = shuffled(builder, args[3], [places.index(k) for k in range(strip.width)])
        _access(context, builder, signature.args, args, strip.width, value)

    fits = array.layout == "C" and strip == _strip_type(array)
    return (types.none(array, index, count, strip), build) if fits else None


@intrinsic
def read_beside(typing: Any, line: Any, index: Any, count: Any, array: Any) -> Any:
    """The entries of a line that go with a strip of the array: each beside its own row.

    Few processors can mask 16-bit entries, so such a line needs room for a whole strip.
    """
    rows, strip = _rows(array), _strip_type(array)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        place = (*args[:2], args[2].type(rows) if line.dtype.bitwidth == 16 else args[2])
        entries = _access(context, builder, signature.args, place, rows)
        source, target = LanesType(line.dtype, rows), LanesType(array.dtype, rows)
        if line.dtype == types.uint16:
            halves = builder.bitcast(entries, ir.VectorType(ir.HalfType(), rows))
            entries = builder.fpext(halves, context.get_value_type(target))
        else:
            entries = spread(context, builder, entries, source, target)
        if rows == strip.width:
            return entries
        # As one double, which the processor repeats while it loads.
        double = builder.bitcast(entries, ir.DoubleType())
        repeated = spread(context, builder, double, types.float64, LanesType(types.float64))
        return builder.bitcast(repeated, context.get_value_type(strip))

    return (strip(line, index, count, array), build) if line.layout == "C" else None


@intrinsic
def repeat_entry(typing: Any, entry: Any, array: Any) -> Any:
    """A strip of the array in which every entry, or row, is this one."""
    rows, strip = _rows(array), _strip_type(array)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        one = spread(context, builder, args[0], entry, LanesType(array.dtype, strip.width // rows))
        return shuffled(builder, one, [k // rows for k in range(strip.width)])

    return strip(entry, array), build


@intrinsic
def sum_strip(typing: Any, strip: Any, array: Any) -> Any:
    """The sum of the entries, or rows, in a strip of the array."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = args[0]
        while (width := value.type.count) > (LANES if array.ndim == 2 else 1):
            halves = range(width // 2), range(width // 2, width)
            parts = (range(0, width, 2), range(1, width, 2)) if array.ndim == 2 else halves
            value = builder.fadd(*(shuffled(builder, value, part) for part in parts))
        return value if array.ndim == 2 else builder.extract_element(value, cgutils.int32_t(0))

    return (LanesType(array.dtype) if array.ndim == 2 else array.dtype)(strip, array), build


@intrinsic
def totals(typing: Any, strips: Any) -> Any:
    """Lane k is the total of strip k of eight, in a third of the steps that eight totals take."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums, width = cgutils.unpack_tuple(builder, args[0]), strips.dtype.width
        order = ir.VectorType(cgutils.int32_t, width)
        for distance in (1, 2, 4):
            own = [k + (width if k & distance else 0) for k in range(width)]
            picks = order(own), order([k ^ distance for k in own])
            sums = [
                builder.fadd(*(builder.shuffle_vector(left, right, pick) for pick in picks))
                for left, right in zip(sums[::2], sums[1::2], strict=True)
            ]
        parts = (shuffled(builder, sums[0], range(k, k + LANES)) for k in range(0, width, LANES))
        return reduce(builder.fadd, parts)

    return LanesType(strips.dtype.dtype)(strips), build


@intrinsic
def add_where(typing: Any, strip: Any, other: Any, bits: Any, index: Any) -> Any:
    """strip + other, but only where the bits from `index`, which starts a byte, are set."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(bits)(context, builder, args[2])
        first, word = builder.lshr(args[3], args[3].type(3)), ir.IntType(strip.width)
        if context.enable_boundscheck:
            last = builder.add(first, first.type(strip.width // 8 - 1))
            cgutils.do_boundscheck(context, builder, last, array.nitems)
        pointer = builder.bitcast(builder.gep(array.data, [first]), word.as_pointer())
        flags = ir.VectorType(ir.IntType(1), strip.width)
        mask = builder.bitcast(builder.load(pointer, align=1), flags)
        return builder.select(mask, builder.fadd(args[0], args[1]), args[0])

    return strip(strip, strip, bits, types.intp), build


@intrinsic
def narrowed(typing: Any, value: Any, array: Any) -> Any:
    """A number as an array of single or half precision holds it, clipped to a safe size."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        number = args[0]
        for limit, side in ((_LARGEST[array.dtype], ">"), (-_LARGEST[array.dtype], "<")):
            is_past = builder.fcmp_ordered(side, number, number.type(limit))
            number = builder.select(is_past, number.type(limit), number)
        if array.dtype == types.float32:
            return number
        return builder.bitcast(builder.fptrunc(number, ir.HalfType()), ir.IntType(16))

    return array.dtype(types.float32, array), build
