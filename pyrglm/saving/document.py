"""A result as a JSON value that refers to a list of arrays, and back."""

import dataclasses
import enum
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from pyrglm.saving import kinds
from pyrglm.saving.codecs import CODECS

_KIND_OF = {record: kind for kind, record in kinds.KINDS.items()}
_PLAIN = (type(None), bool, int, str)


class UnknownKindError(Exception):
    """The document has a kind, a type or a field that this version lacks."""


def encode(result: Any) -> tuple[Any, list[np.ndarray]]:
    """The JSON value, and its arrays. One that several fields share is listed once."""
    arrays: list[np.ndarray] = []
    places: dict[int, int] = {}

    def visit(value: Any, where: str) -> Any:
        kind = type(value)
        if kind in _PLAIN or (kind is float and math.isfinite(value)):
            return value
        if kind is list:
            return [visit(item, where) for item in value]
        if kind is np.ndarray and not value.dtype.hasobject:
            if places.setdefault(id(value), len(arrays)) == len(arrays):
                arrays.append(value)
            return {"array": places[id(value)]}
        if kind in _KIND_OF:
            names = _field_names(kind)
            fields = {name: visit(getattr(value, name), f"{where}.{name}") for name in names}
            return {"kind": _KIND_OF[kind], "fields": fields}
        # These would come back as a plain tuple or number.
        if not (hasattr(kind, "_fields") or isinstance(value, enum.Enum)):
            for name, codec in CODECS.items():
                if isinstance(value, codec.type):
                    return {"type": name, "parts": visit(list(codec.split(value)), where)}
        raise TypeError(
            f"{where} cannot be saved: it holds a {kind.__name__}, and a file can hold only "
            "pyrglm's results, numbers, text, dates and the like. For use within one version of "
            "pyrglm, pickle it."
        )

    return visit(result, type(result).__name__), arrays


def decode(document: Any, array: Callable[[int], np.ndarray], file_format: int) -> Any:
    """The result, as this version defines it."""

    def visit(value: Any) -> Any:
        if isinstance(value, list):
            return [visit(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "array" in value:
            return array(value["array"])
        if "type" in value:
            if value["type"] not in CODECS:
                raise UnknownKindError(f"a value of the type {value['type']!r}")
            return CODECS[value["type"]].join(*visit(value["parts"]))
        kind, fields = value["kind"], {name: visit(item) for name, item in value["fields"].items()}
        for migrate in kinds.MIGRATIONS[file_format - 1 :]:
            kind, fields = migrate(kind, fields)
        if kind not in kinds.KINDS:
            raise UnknownKindError(f"a result of the kind {kind!r}")
        if unknown := fields.keys() - _field_names(kinds.KINDS[kind]):
            raise UnknownKindError(f"the field {min(unknown)!r} of {kind!r}")
        return kinds.KINDS[kind](**fields)

    return visit(document)


def _field_names(record: Any) -> list[str]:
    if dataclasses.is_dataclass(record):
        return [field.name for field in dataclasses.fields(record)]
    return list(record._fields)
