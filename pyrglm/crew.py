"""Running tasks on threads, so that cores are shared and Ctrl-C is seen."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np

from pyrglm.arrays import Bools
from pyrglm.threads import blas_threads, wait_for

Result = TypeVar("Result")


class Crew(NamedTuple):
    threads: int  # 0 on a thread that another one is already waiting for
    cancelled: Bools  # one flag, which the tasks read

    def run(self, tasks: Sequence[Callable[[], Result]], is_long: bool) -> list[Result]:
        """Compiled code does not see Ctrl-C, but a thread that waits for it does."""
        threads = min(self.threads, len(tasks))
        if threads <= (0 if is_long else 1):
            return [task() for task in tasks]
        with (
            blas_threads(self.threads // threads),
            ThreadPoolExecutor(threads, "pyrglm-task") as executor,
        ):
            try:
                futures = [executor.submit(task) for task in tasks]
                wait_for(futures)
            except BaseException:
                self.cancelled[0] = True
                executor.shutdown(cancel_futures=True)
                raise
        return [future.result() for future in futures]

    def member(self) -> "Crew":
        """For the work inside one of the tasks."""
        return Crew(0, self.cancelled)


def crew_of(threads: int) -> Crew:
    return Crew(threads, np.zeros(1, np.bool_))
