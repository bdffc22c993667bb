"""A progress bar that appears by itself once interactive work has run for a while."""

import sys
from threading import Lock
from time import monotonic
from typing import Any, Self

DELAY_SECONDS = 2.0


class Progress:
    """Counts solved lambdas from any thread. `show` is True, False, or None for automatic."""

    def __init__(self, description: str, total: int, show: bool | None) -> None:
        self._description, self._total, self._show = description, total, show
        self._done = 0
        self._bar: Any = None
        self._lock = Lock()
        self._started = monotonic()

    def __enter__(self) -> Self:
        if self._show:
            self._open()
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if self._bar is not None:
            if error_type is None:
                self._bar.update(self._total - self._done)  # a path may end early
            self._bar.close()

    def advance(self, steps: int) -> None:
        with self._lock:
            steps = min(steps, self._total - self._done)
            self._done += steps
            if self._bar is not None:
                self._bar.update(steps)
            elif self._show is None and monotonic() - self._started >= DELAY_SECONDS:
                if _is_interactive():
                    self._open()
                else:
                    self._show = False

    def _open(self) -> None:
        from tqdm import tqdm

        self._bar = tqdm(
            desc=self._description,
            total=self._total,
            initial=self._done,
            unit="lambda",
            leave=bool(self._show),
        )


def _is_interactive() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
