"""From the bytes of an R file to a tree of R's values, by the rdata package's parsers."""

import bz2
import gzip
import lzma
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from pyrglm.inputs.labels import spelt

try:
    from rdata.parser import CharFlags, RObjectType, _ascii, _binary, _parser, _xdr
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "Reading R's data needs the package rdata, which is pyrglm's extra 'rdata': run "
        '`pip install rdata`, or `pip install ".[rdata]"` in the pyrglm source folder.',
        name="rdata",
    ) from error

_DECOMPRESSORS = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}
_ZSTD = b"\x28\xb5\x2f\xfd"
_HEADER = re.compile(rb"(RD[XAB][23]\r?\n)?([XAB])\r?\n")
_PARSERS = {b"X": _xdr.ParserXDR, b"A": _ascii.ParserASCII, b"B": _binary.ParserBinary}
# The types that rdata lacks, each with one that is laid out alike. Every family object has some.
# They are an unbound value, the base namespace, a package's environment and a raw vector.
_STAND_INS = {252: 253, 250: 253, 248: 249, 24: 9}


class _Mended:
    """Mixed into a parser of rdata: it reads past those types, and notices a file's early end."""

    _expects_type = False

    def parse_R_object(
        self, references: Any = None, repeats: Any = None, info_int: Any = None
    ) -> Any:
        if info_int is None or RObjectType(info_int) not in _parser.BYTECODE_SPECIAL_SET:
            # An ordinary value, which rdata misreads if it is among a function's constants.
            self._expects_type, repeats, info_int = True, None, None
        return super().parse_R_object(references, repeats, info_int)  # type: ignore[misc]

    def parse_int(self) -> int:
        value = super().parse_int()  # type: ignore[misc]
        if self._expects_type:
            self._expects_type = False
            value += _STAND_INS.get(value & 255, value & 255) - (value & 255)
        return value

    def _parse_array_values(self, dtype: Any, length: int) -> np.ndarray:
        return _whole(super()._parse_array_values(dtype, length), length)  # type: ignore[misc]

    def parse_string(self, length: int) -> bytes:
        return _whole(super().parse_string(length), length)  # type: ignore[misc]


def _whole(values: Any, length: int) -> Any:
    if len(values) != length:
        raise EOFError("it ends in the middle of a value")
    return values


def parse(data: bytes, source: object) -> "RValue":
    """The value of an .rds file. For an .RData file it is a pairlist, of the kind "WORKSPACE"."""
    if data.startswith(_ZSTD):
        raise ValueError(f"{source} is compressed by zstd. Save it with R's default, gzip.")
    try:
        for start, module in _DECOMPRESSORS.items():
            if data.startswith(start):
                data = module.decompress(data)
                break
        if (header := _HEADER.match(data)) is not None:
            if header[2] == b"A" and not data.endswith(b"\n"):
                raise EOFError("it ends in the middle of a line")
            kind = type("Parser", (_Mended, _PARSERS[header[2]]), {})
            body = memoryview(data)[header.end() :]
            parser = kind(body, expand_altrep=False, altrep_constructor_dict={})
            parsed = parser.parse_all()
            parser.check_complete()
    except RecursionError:
        raise ValueError(
            f"{source} has too many objects, or nests them too deeply. In R, save the one that "
            "you need with saveRDS."
        ) from None
    except MemoryError:
        raise
    except Exception as error:  # each decompressor and parser has its own
        detail = f": {error}" if str(error) else "."
        raise ValueError(f"{source} is damaged or cut short{detail}") from error
    if header is None:
        raise ValueError(
            f"{source} is not a file of R's saveRDS or save. For a file of pyrglm's own save, "
            "use pyrglm.load."
        )
    # With no locale, R calls its encoding ASCII and leaves the bytes as they came.
    declared = parsed.extra.encoding
    value = RValue(parsed.object, "utf-8" if declared in (None, "ANSI_X3.4-1968") else declared)
    value.kind = "WORKSPACE" if header[1] else value.kind
    return value


class RValue:
    """One of R's values. `kind` is its type as rdata names it, such as "REAL", "VEC" or "LANG"."""

    def __init__(self, node: Any, encoding: str) -> None:
        self._node, self._encoding = node.referenced_object or node, encoding
        self.kind: str = self._node.info.type.name
        self._attributes, self._stored = self._node.attributes, self._node.value
        if self.kind == "ALTREP":
            self._expand(*map(self._child, self._stored))

    @cached_property
    def attributes(self) -> dict[str, "RValue"]:
        """For an S4 object, its slots."""
        return {} if self._attributes is None else dict(self._child(self._attributes).pairs())

    @cached_property
    def data(self) -> Any:
        """A list of values, or a flat array. NA is None in text, and masked in whole numbers."""
        if self.kind == "VEC":
            return [self._child(node) for node in self._stored]
        if self.kind == "STR" and isinstance(self._stored, list):
            return np.fromiter(map(self._text, self._stored), object, len(self._stored))
        if not isinstance(self._stored, np.ndarray):
            raise ValueError(f"it has R's type {self.kind} where a vector belongs")
        return self._stored

    @property
    def classes(self) -> list[str]:
        return self.texts("class") or []

    @property
    def symbol(self) -> str | None:
        return self._text(self._stored) if self.kind == "SYM" else None

    def texts(self, attribute: str) -> list[Any] | None:
        value = self.attributes.get(attribute)
        return None if value is None else value.data.tolist()

    def shaped(self) -> np.ndarray:
        """`data` in the shape of the attribute dim."""
        return self.data.reshape(self.texts("dim") or -1, order="F")

    def item(self) -> Any:
        return self.data.item()

    def get(self, name: str) -> "RValue | None":
        """A list's field, unless it is missing or NULL."""
        names = self.texts("names") or []
        field = self.data[names.index(name)] if self.kind == "VEC" and name in names else None
        return None if field is None or field.kind == "NILVALUE" else field

    def __getitem__(self, name: str) -> "RValue":
        if (field := self.get(name)) is None:
            raise KeyError(name)
        return field

    def pairs(self) -> Iterator[tuple[str, "RValue"]]:
        """Those of a pairlist or a call, with "" for a missing name."""
        node = self._node
        while node.info.type.name in ("LIST", "LANG"):
            name = None if node.tag is None else self._child(node.tag).symbol
            yield name or "", self._child(node.value[0])
            node = node.value[1]

    def enclosed(self, name: str) -> "RValue":
        """A variable in the environment of a function."""
        environment = self._child(self._node.tag or self._node)
        if self.kind != "CLO" or environment.kind != "ENV":
            raise KeyError(name)
        table = self._child(environment._stored.hash_table)
        frames = table.data if table.kind == "VEC" else [self._child(environment._stored.frame)]
        value = dict(pair for frame in frames for pair in frame.pairs())[name]
        return self._child(value._stored[0]) if value.kind == "PROM" else value

    def _child(self, node: Any) -> "RValue":
        return RValue(node, self._encoding)

    def _text(self, node: Any) -> str | None:
        if node.value is None:
            return None
        if node.info.gp & CharFlags.LATIN1:
            return node.value.decode("cp1252")  # as R itself reads it
        return node.value.decode("utf-8" if node.info.gp & CharFlags.UTF8 else self._encoding)

    def _expand(self, about: "RValue", state: "RValue", attributes: "RValue") -> None:
        """R's compact forms. rdata's own expansion drops the end of a falling sequence."""
        form, self._attributes = next(about.pairs())[1].symbol or "", attributes._node
        if form.startswith("compact_"):
            count, start, step = state.data
            self.kind, kind = (
                ("INT", np.int32) if form == "compact_intseq" else ("REAL", np.float64)
            )
            self._stored = (start + step * np.arange(count)).astype(kind)
        elif form == "deferred_string":
            numbers = self._child(state._stored[0]).data.tolist()
            self.kind, self._stored = "STR", np.array(list(map(_as_text, numbers)), object)
        elif form.startswith("wrap_"):
            wrapped = self._child(state._stored[0])
            self.kind, self._stored = wrapped.kind, wrapped._stored


def _as_text(number: float | None) -> str | None:
    return None if number is None or number != number else spelt(number)
