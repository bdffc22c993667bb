"""Named tuples by reference.

Numba passes a tuple as all the scalars in it, and the solver's tuples hold hundreds. That is slow
to compile and slow to call, so a kernel stores each tuple once and hands on its address.
"""

import hashlib
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.types.containers import BaseNamedTuple
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model


class Reference(types.Type):
    """To a named tuple, which does not change while it lives."""

    def __init__(self, record: Any) -> None:
        self.record = record
        digest = hashlib.sha256(f"{record.instance_class}{record}".encode()).hexdigest()
        super().__init__(f"{record.instance_class.__name__}_{digest[:12]}")


@register_model(Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: Reference) -> None:
        pointer = manager.lookup(reference.record).get_value_type().as_pointer()
        super().__init__(manager, reference, pointer)


def _passed_as(kind: Any) -> Any:
    return Reference(kind) if isinstance(kind, BaseNamedTuple) else kind


@intrinsic
def by_reference(typing: Any, value: Any) -> Any:
    """The address of a named tuple; any other value as it is."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not isinstance(signature.return_type, Reference):
            return args[0]
        address = cgutils.alloca_once_value(builder, args[0])
        # An empty instruction that may read it keeps the optimiser from dropping the store.
        observer = ir.FunctionType(ir.VoidType(), [address.type])
        builder.asm(observer, "", "r,~{memory}", [address], side_effect=True)
        return address

    return _passed_as(value)(value), build


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, name: str) -> Any:
        record = reference.record
        return _passed_as(record[record.fields.index(name)]) if name in record.fields else None


@lower_getattr_generic(Reference)
def _read_field(context: Any, builder: Any, reference: Reference, address: Any, name: str) -> Any:
    index = reference.record.fields.index(name)
    field = cgutils.gep_inbounds(builder, address, 0, index)
    if isinstance(reference.record[index], BaseNamedTuple):
        return field
    return _load(builder, field, not context.active_code_library.stores_records)


def _load(builder: Any, address: Any, is_constant: bool) -> Any:
    """Scalar by scalar. Knowing them constant lets the optimiser take them out of loops."""
    kind = address.type.pointee
    if not isinstance(kind, ir.Aggregate):
        value = builder.load(address)
        if is_constant:
            value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value
    value = kind(ir.Undefined)
    for index in range(len(kind.elements)):
        part = _load(builder, cgutils.gep_inbounds(builder, address, 0, index), is_constant)
        value = builder.insert_value(value, part, index)
    return value
