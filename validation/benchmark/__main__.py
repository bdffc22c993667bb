"""Race pyrglm against R and its Python peers, and rewrite those tables of docs/speed.md."""

import argparse
import re

import reference_r
from validation.benchmark import tables
from validation.benchmark.graph_race import GRAPH_PEERS
from validation.benchmark.race import PEER_PYTHONS, ROOT
from validation.benchmark.sections import GLMNET, GROUPS, MEASUREMENTS, RACES

_PAGE = ROOT / "docs/speed.md"


def main() -> None:
    known = [*RACES, *MEASUREMENTS]
    parser = argparse.ArgumentParser(prog="sh scripts/benchmark", description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(known)}; by default all")
    parser.add_argument("--rows", help="regular expression for the names of rows; writes nothing")
    parser.add_argument(
        "--peers",
        nargs="*",
        choices=[*PEER_PYTHONS, *GRAPH_PEERS],
        help="only these; writes nothing",
    )
    parser.add_argument(
        "--environment",
        choices=(GLMNET.environment, GROUPS.environment),
        required=True,
        help=argparse.SUPPRESS,
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(known):
        parser.error(f"no table {unknown.pop()!r}; choose from {', '.join(known)}")
    names = arguments.tables or known
    chosen = {
        name: [row for row in table.rows if re.search(arguments.rows or "", row.name)]
        for name, table in RACES.items()
    }
    if arguments.rows is not None and not (names := [name for name in names if chosen.get(name)]):
        parser.error(f"no row matches {arguments.rows!r}")
    is_whole = arguments.rows is None and arguments.peers is None

    for name in names:
        table = RACES.get(name)
        if (table.contest if table else MEASUREMENTS[name]).environment != arguments.environment:
            continue
        if table and table.is_optional and not reference_r.is_installed(table.package):
            print(f"\n{name}: not measured, because R has no package {table.package}")
            continue
        machine = tables.machine((table or MEASUREMENTS[name]).package)
        print(f"\n{name}\n\n{machine}\n")
        if table:
            peers = [p for p in table.peers if arguments.peers is None or p in arguments.peers]
            content = table.run(chosen[name], peers, draw=is_whole)
        else:
            print(content := MEASUREMENTS[name].run())
        if is_whole:
            tables.rewrite(_PAGE, name, f"{content}\n\n{machine}")
            print(f"\nWrote the table {name} in docs/speed.md")


if __name__ == "__main__":
    main()
