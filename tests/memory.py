"""How much memory a call takes."""

import tracemalloc


def peak_bytes(call):
    """The peak of the call's allocations, and its result."""
    call()  # so that compiling is not counted
    tracemalloc.start()
    try:
        result = call()
        return tracemalloc.get_traced_memory()[1], result
    finally:
        tracemalloc.stop()
