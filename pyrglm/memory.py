"""Refusing work that cannot fit in memory, before it starts."""

from contextlib import suppress
from pathlib import Path

SMALLER_MODEL = "Keep the model smaller, with dfmax, a larger last lambda or a larger alpha."
FEWER_COLUMNS = "Leave out some of the columns first."

_NEGLIGIBLE = 1 << 26  # bytes, which are not worth asking about
_CONTAINER = Path("/sys/fs/cgroup")


def available_memory() -> int:
    """The bytes that this process can still have, within its container's limit if it has one."""
    import psutil

    available = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # there is no such file, or it says "max"
        limit = int((_CONTAINER / "memory.max").read_text())
        uses = dict(line.split() for line in (_CONTAINER / "memory.stat").read_text().splitlines())
        available = min(available, limit - int(uses["anon"]))
    return int(available)


def fits_in_memory(size: float) -> bool:
    return size <= _NEGLIGIBLE or size <= available_memory()


def require_memory(size: float, what: str, remedy: str = "") -> None:
    """Raise MemoryError unless so many bytes are free for `what`."""
    if not fits_in_memory(size):
        raise MemoryError(
            f"{what} would take {describe_size(size)}, but only "
            f"{describe_size(available_memory())} of memory is free. {remedy}".rstrip()
        )


def describe_size(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
