"""A process that does the fitting, so that a crash or a hang costs one problem. Unix only."""

import multiprocessing
import signal
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from numba.core import event

from validation.differential.outcomes import Outcome, Verdict

_LONGEST_SILENCE = 1800  # seconds on the wall, for a process that neither computes nor answers


class Worker:
    """Runs tasks in turn. One hangs if it uses `seconds` of processor time, compiling apart."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._start()

    def run(self, task: Callable[..., Outcome], *arguments: Any) -> Outcome:
        self._pipe.send((task, arguments))
        if not self._pipe.poll(_LONGEST_SILENCE):
            outcome = Outcome(Verdict.HANG, "the process stopped answering")
        else:
            try:
                answer = self._pipe.recv()
            except EOFError:
                outcome = self._cause_of_death()
            else:
                if isinstance(answer, Exception):
                    raise answer
                return answer
        self.close()
        self._start()
        return outcome

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, self._seconds), daemon=True)
        self._process.start()
        far_end.close()

    def _cause_of_death(self) -> Outcome:
        self._process.join()
        if self._process.exitcode == -signal.SIGPROF:
            return Outcome(Verdict.HANG, f"no answer in {self._seconds:g} s")
        return Outcome(Verdict.CRASH, f"the process ended with status {self._process.exitcode}")


class _PauseToCompile(event.Listener):
    def __init__(self) -> None:
        self._left: list[float] = []  # a stack, since compiling nests

    def on_start(self, _: Any) -> None:
        self._left.append(signal.setitimer(signal.ITIMER_PROF, 0)[0])

    def on_end(self, _: Any) -> None:
        signal.setitimer(signal.ITIMER_PROF, self._left.pop())


def _serve(pipe: Connection, seconds: float) -> None:
    """The timer's signal has no handler, so it ends the process even inside compiled code."""
    event.register("numba:compiler_lock", _PauseToCompile())
    while True:
        task, arguments = pipe.recv()
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            pipe.send(task(*arguments))
        except Exception as error:  # in the task itself, and not in what it judges
            pipe.send(error)
