"""The command line: `python -m pyrglm compile`."""

import argparse
import sys
import time
from collections.abc import Sequence

from pyrglm.compiled.cache import cache_for
from pyrglm.inputs.options import choice
from pyrglm.warm_up import MODELS, warm_up


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m pyrglm")
    purpose = "Compile the solvers now, so that later processes on this kind of CPU need not."
    command = parser.add_subparsers(required=True).add_parser(
        "compile", help=purpose, description=purpose
    )
    command.add_argument(
        "models", nargs="*", metavar="MODEL", help=f"by default, all of: {', '.join(MODELS)}"
    )
    command.add_argument("--dense", action="store_true", help="leave out the solvers of sparse x")
    options = parser.parse_args(arguments)
    try:
        models = [choice(model, "MODEL", MODELS) for model in options.models or MODELS]
    except ValueError as error:
        command.error(str(error))
    if cache_for(warm_up).cache_path is None:
        sys.exit("No folder for compiled code can be written. Set NUMBA_CACHE_DIR to one that can.")
    for model in models:
        start = time.perf_counter()
        warm_up(model, with_sparse=not options.dense)
        print(f"{model}: ready after {time.perf_counter() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
