"""A disk cache for kernels that cannot serve stale code."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import config
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache


def is_hashed(file: Path) -> bool:
    """Whether compiled code may depend on this module."""
    return file.parent.name == "compiled" or b"pyrglm.compiled" in file.read_bytes()


@cache
def _source_digest() -> str:
    """Numba watches only a kernel's own file; this covers everything that a kernel can call."""
    package = Path(__file__).parent.parent
    digest = hashlib.sha256(repr(config.BOUNDSCHECK).encode())
    for file in filter(is_hashed, sorted(package.rglob("*.py"))):
        digest.update(file.read_bytes())
    return digest.hexdigest()


@cache
def _announce_compilation() -> None:
    print("pyrglm: compiling the solver. This happens once for each kind of fit.", file=sys.stderr)


class _DiskCache(FunctionCache):
    """One file per signature and version of the source, so that processes never share an index."""

    def _open(self, signature: Any, codegen: Any) -> None:
        key = f"{_source_digest()}{signature}{codegen.magic_tuple()}"
        name = f"{self._impl.filename_base}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
        self._cache_file = IndexDataCacheFile(self.cache_path, name, _source_digest())

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        self._open(sig, target_context.codegen())
        found = None
        with self._guard_against_spurious_io_errors():  # without loading numba's compiler
            found = self._load_overload(sig, target_context)
        if found is None:
            _announce_compilation()
        return found

    def save_overload(self, sig: Any, data: Any) -> None:
        self._open(sig, data.codegen)
        super().save_overload(sig, data)


class _NoCache(NullCache):
    def load_overload(self, sig: Any, target_context: Any) -> None:
        _announce_compilation()


def cache_for(function: Callable[..., Any]) -> Any:
    """The cache of one kernel: on disk, or none where no folder is writable."""
    try:
        return _DiskCache(function)
    except RuntimeError:
        return _NoCache()
