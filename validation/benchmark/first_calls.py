"""What each model's first call takes in a new process, from an empty cache and from a full one."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable

from validation.benchmark.calls import CALLS
from validation.benchmark.tables import markdown_line, markdown_table

_SHAPE = 500, 40
_PROGRAM = f"""
import sys
from validation.benchmark.calls import CALLS
from validation.benchmark.timing import timed
call = CALLS[sys.argv[1]]
x, y = call.data{_SHAPE}
print(timed(lambda: call.fit(x, y))[0])
"""


def first_call_table(names: Iterable[str] = CALLS) -> str:
    lines = []
    for name in names:
        with tempfile.TemporaryDirectory() as cache:
            compiling, loading = _seconds(name, cache), _seconds(name, cache)
        lines.append(markdown_line(name, f"{compiling:.1f}", f"{loading:.2f}"))
    return markdown_table(("seconds for the first call", "compiling", "from the cache"), lines)


def _seconds(name: str, cache: str) -> float:
    command, variables = [sys.executable, "-c", _PROGRAM, name], {"NUMBA_CACHE_DIR": cache}
    return float(subprocess.check_output(command, env=os.environ | variables))
