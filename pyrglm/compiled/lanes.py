"""Eight numbers in vector registers, for loops that numba does not vectorise by itself.

The eight lanes are consecutive entries of a vector, or one row of an array of eight columns.
A column of such an array usually belongs to one lambda, so one pass over x serves eight.
LLVM lowers the operations to whatever vector width the processor has.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from pyrglm.compiled.jit import inlined

LANES = 8


@inlined
def padded(n: int) -> int:
    """The length of a vector of n rows that fills its last lanes."""
    return (n + LANES - 1) & -LANES


class LanesType(types.Type):
    def __init__(self, dtype: Any, width: int = LANES) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Lanes({dtype}, {width})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


def shuffled(builder: Any, value: Any, picks: Iterable[int]) -> Any:
    picks = list(picks)
    return builder.shuffle_vector(value, value, ir.VectorType(cgutils.int32_t, len(picks))(picks))


def spread(context: Any, builder: Any, value: Any, source: Any, target: Any) -> Any:
    """Cast a value to the target type, repeating a scalar in every lane."""
    if not isinstance(target, LanesType) or source == target:
        return context.cast(builder, value, source, target)
    if isinstance(source, LanesType):
        convert = builder.fptrunc if target.dtype == types.float32 else builder.fpext
        convert = convert if source.dtype in types.real_domain else builder.sitofp
        return convert(value, context.get_value_type(target))
    scalar = context.cast(builder, value, source, target.dtype)
    empty = context.get_value_type(target)(ir.Undefined)
    first = builder.insert_element(empty, scalar, cgutils.int32_t(0))
    return shuffled(builder, first, [0] * target.width)


def _entry_type(array: Any) -> Any:
    return LanesType(array.dtype) if array.ndim == 2 else array.dtype


def _access(type_of: Callable[[Any], Any]) -> tuple[Any, Any]:
    """A reader and a writer of contiguous arrays. Negative indices do not wrap."""

    def address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array_type, index_type = signature.args[:2]
        item_type = type_of(array_type)
        array = context.make_array(array_type)(context, builder, args[0])
        index = context.cast(builder, args[1], index_type, types.intp)
        start = builder.mul(index, index.type(LANES)) if array_type.ndim == 2 else index
        if context.enable_boundscheck:
            last = LANES - 1 if isinstance(item_type, LanesType) else 0
            for item in (start, builder.add(start, start.type(last))):
                cgutils.do_boundscheck(context, builder, item, array.nitems)
        pointer = context.get_value_type(item_type).as_pointer()
        return builder.bitcast(builder.gep(array.data, [start]), pointer)

    @intrinsic
    def read(typing: Any, array: Any, index: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.load(address(context, builder, signature, args), align=1)

        return (type_of(array)(array, index), build) if array.layout == "C" else None

    @intrinsic
    def write(typing: Any, array: Any, index: Any, value: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            item = spread(context, builder, args[2], value, type_of(array))
            builder.store(item, address(context, builder, signature, args), align=4)

        return (types.none(array, index, value), build) if array.layout == "C" else None

    return read, write


# Eight consecutive entries of a vector.
load, store = _access(lambda array: LanesType(array.dtype))
# One entry of a vector, or one row of an array of eight columns: one loop serves both.
get, put = _access(_entry_type)


def _zero(type_of: Callable[[Any], Any]) -> Any:
    @intrinsic
    def zero(typing: Any, array: Any) -> Any:
        item = type_of(array)
        return item(array), lambda context, *_: context.get_value_type(item)(None)

    return zero


zero_lanes = _zero(lambda array: LanesType(array.dtype))
zero_entry = _zero(_entry_type)


@intrinsic
def nonzero(typing: Any, entry: Any) -> Any:
    """Whether a scalar, or any lane, is not zero."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        differs = builder.fcmp_unordered("!=", args[0], args[0].type(None))
        bits = ir.IntType(LANES if isinstance(entry, LanesType) else 1)
        return builder.icmp_unsigned("!=", builder.bitcast(differs, bits), bits(0))

    return types.boolean(entry), build


def _on_bits(*steps: tuple[str, int]) -> Any:
    @intrinsic
    def apply(typing: Any, lanes: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            whole = ir.VectorType(ir.IntType(64), LANES)
            bits = builder.bitcast(args[0], whole)
            for instruction, operand in steps:
                bits = getattr(builder, instruction)(bits, whole([operand] * LANES))
            return builder.bitcast(bits, args[0].type)

        return lanes(lanes), build

    return apply


# The powers of two whose biased exponents are the low bits of these doubles.
low_bits_as_exponent = _on_bits(("shl", 52))
# Of positive doubles: 2 ** 52 plus the biased exponent; and the significand, from 1 to 2.
exponent_as_low_bits = _on_bits(("lshr", 52), ("or_", (1023 + 52) << 52))
significand = _on_bits(("and_", 2**52 - 1), ("or_", 1023 << 52))


@intrinsic
def root(typing: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind, name = args[0].type, f"llvm.sqrt.v{LANES}f{lanes.dtype.bitwidth}"
        sqrt = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind]), name)
        return builder.call(sqrt, args)

    return lanes(lanes), build


@intrinsic
def frozen(typing: Any, array: Any) -> Any:
    """An array typed as read-only, so that it shares compiled code with the user's x."""
    return array.copy(readonly=True)(array), lambda context, builder, signature, args: args[0]


def _fold(combine: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def fold(typing: Any, lanes: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            value = args[0]
            for distance in (4, 2, 1):
                partners = shuffled(builder, value, (lane ^ distance for lane in range(LANES)))
                value = combine(builder, value, partners)
            return builder.extract_element(value, cgutils.int32_t(0))

        return lanes.dtype(lanes), build

    return fold


def _binary(emit: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        lanes = left if isinstance(left, LanesType) else right

        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            pairs = zip(args, signature.args, strict=True)
            return emit(builder, *(spread(context, builder, *pair, lanes) for pair in pairs))

        return lanes(left, right), build

    return apply


def _select_less(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return _select_less(builder, left, right, right, left)


@intrinsic
def if_less(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where left < right, and `otherwise` in the rest."""
    lanes = left if isinstance(left, LanesType) else right

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, signature.args, strict=True)
        return _select_less(builder, *(spread(context, builder, *pair, lanes) for pair in pairs))

    return lanes(left, right, then, otherwise), build


larger = _binary(_larger)
smaller = _binary(lambda builder, left, right: _select_less(builder, left, right, left, right))
total = _fold(lambda builder, left, right: builder.fadd(left, right))
largest = _fold(_larger)


def _register_operator(instruction: str, *operators: Any) -> None:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, signature.args, strict=True)
        left, right = (spread(context, builder, *pair, signature.return_type) for pair in pairs)
        return getattr(builder, instruction)(left, right, flags=("contract",))

    def result(left: Any, right: Any) -> Any:
        return next((side for side in (left, right) if isinstance(side, LanesType)), None)

    for symbol in operators:
        type_callable(symbol)(lambda _: result)
        lower_builtin(symbol, LanesType, LanesType)(lower)
        lower_builtin(symbol, LanesType, types.Number)(lower)
        lower_builtin(symbol, types.Number, LanesType)(lower)


_register_operator("fadd", operator.add, operator.iadd)
_register_operator("fsub", operator.sub, operator.isub)
_register_operator("fmul", operator.mul, operator.imul)
_register_operator("fdiv", operator.truediv)
