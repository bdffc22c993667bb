"""R's serialisation format, as the manual "R Internals" describes it, for what a fit holds.

The rdata package, which reads such files here, writes neither sparse matrices nor functions.
"""

import gzip
import struct
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from pyrglm.atomic import FilePath, replacing

_SYMBOL, _PAIR, _CLOSURE, _CALL, _CHARACTERS, _LOGICAL = 1, 2, 3, 6, 9, 10
_INTEGER, _REAL, _TEXT, _LIST, _EXPRESSION, _S4 = 13, 14, 16, 19, 20, 25
_BASE_ENVIRONMENT, _NO_DEFAULT, _NULL = 241, 251, 254
_HAS_CLASS, _HAS_ATTRIBUTES, _HAS_TAG, _IS_UTF8, _IS_S4 = 1 << 8, 1 << 9, 1 << 10, 1 << 15, 1 << 16
_VERSIONS = 2, 0x30500, 0x20300  # of the format, of the writer, and of the oldest R that reads it


class Symbol(NamedTuple):
    name: str


class Call(NamedTuple):
    function: Any
    positional: tuple[Any, ...] = ()
    named: Mapping[str, Any] = {}


class Function(NamedTuple):
    argument: str
    body: Any


class Expression(NamedTuple):
    call: Call


class Attributed(NamedTuple):
    """A vector or a list with attributes. With a value of None, an S4 object with these slots."""

    value: Any
    attributes: Mapping[str, Any]


def exported(package: str, name: str) -> Call:
    return Call(Symbol("::"), (Symbol(package), Symbol(name)))


def write_rds(value: Any, path: FilePath) -> None:
    """Arrays and scalars are R's vectors, and lists and dicts are its lists."""
    with replacing(path) as file, gzip.GzipFile("", "wb", 1, file, mtime=0) as compressed:
        compressed.write(b"".join([b"X\n", _integers(*_VERSIONS), *_serialized(value)]))


def _integers(*values: int) -> bytes:
    return struct.pack(f">{len(values)}i", *values)


def _serialized(value: Any) -> Iterator[bytes]:
    match value:
        case None:
            yield _integers(_NULL)
        case bytes():
            yield value
        case Symbol(name):
            yield _integers(_SYMBOL) + _characters(name)
        case Call(function, positional, named):
            yield _integers(_CALL)
            yield from _serialized(function)
            yield from _pairs([*((None, item) for item in positional), *named.items()])
        case Function(argument, body):
            yield _integers(_CLOSURE | _HAS_TAG, _BASE_ENVIRONMENT)
            yield from _pairs([(argument, _integers(_NO_DEFAULT))])
            yield from _serialized(body)
        case Expression(call):
            yield _integers(_EXPRESSION, 1)
            yield from _serialized(call)
        case Attributed(plain, attributes):
            yield from _vector(plain, attributes)
        case _:
            yield from _vector(value, {})


def _vector(value: Any, attributes: Mapping[str, Any]) -> Iterator[bytes]:
    if isinstance(value, dict):
        value, attributes = list(value.values()), {"names": np.array(list(value)), **attributes}
    elif isinstance(value, np.ndarray) and value.ndim > 1:
        attributes = {"dim": np.array(value.shape), **attributes}
    flags = _HAS_ATTRIBUTES * bool(attributes) | _HAS_CLASS * ("class" in attributes)
    if value is None:
        yield _integers(_S4 | _IS_S4 | flags)
    elif isinstance(value, list):
        yield _integers(_LIST | flags, len(value))
        for item in value:
            yield from _serialized(item)
    elif (flat := np.ravel(value, order="F")).dtype.kind in "UO":
        yield _integers(_TEXT | flags, len(flat))
        yield from map(_characters, flat.tolist())
    else:
        kind = {"b": _LOGICAL, "i": _INTEGER, "f": _REAL}[flat.dtype.kind]
        yield _integers(kind | flags, len(flat))
        yield flat.astype(">f8" if kind == _REAL else ">i4").tobytes()
    if attributes:
        yield from _pairs(attributes.items())


def _pairs(items: Iterable[tuple[str | None, Any]]) -> Iterator[bytes]:
    for name, value in items:
        yield _integers(_PAIR if name is None else _PAIR | _HAS_TAG)
        if name is not None:
            yield from _serialized(Symbol(name))
        yield from _serialized(value)
    yield _integers(_NULL)


def _characters(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"R's text cannot hold the null character, which {text!r} has.")
    encoded = text.encode()
    return _integers(_CHARACTERS | _IS_UTF8, len(encoded)) + encoded
