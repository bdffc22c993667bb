"""Race pyrglm against R and its Python peers. Only a full run rewrites docs/speed.md."""

import argparse
import re

from validation.benchmark import chart, tables
from validation.benchmark.memory import memory_use
from validation.benchmark.race import PEER_PYTHONS, ROOT, race
from validation.benchmark.rows import ROWS
from validation.benchmark.start_up import start_up_seconds


def main() -> None:
    parser = argparse.ArgumentParser(prog="sh scripts/benchmark", description=__doc__)
    parser.add_argument(
        "pattern",
        nargs="?",
        default="",
        help="regular expression for the names of rows, and for 'start-up' and 'memory'",
    )
    everyone = list(PEER_PYTHONS)
    parser.add_argument(
        "--peers", nargs="*", choices=everyone, default=everyone, help="give none to race R alone"
    )
    arguments = parser.parse_args()
    peers, chosen = arguments.peers, re.compile(arguments.pattern).search
    rows = [row for row in ROWS if chosen(row.name)]
    if not (rows or chosen("start-up") or chosen("memory")):
        parser.error(f"nothing matches {arguments.pattern!r}")

    sections = {"machine": tables.machine()}
    print(sections["machine"])
    races = []
    if rows:
        lines = [tables.race_header(peers)]
        print(f"\nMilliseconds (largest KKT violation)\n\n{lines[0]}")
        for row in rows:
            races.append(race(row, peers))
            lines.append(tables.race_line(races[-1], peers))
            print(lines[-1], flush=True)
        sections |= {"races": "\n".join(lines), "summary": tables.summary(races)}
        print(f"\n{sections['summary']}")
    if chosen("start-up"):
        sections["start-up"] = tables.start_up_table(start_up_seconds())
        print(f"\n{sections['start-up']}")
    if chosen("memory"):
        sections["memory"] = tables.memory_table(memory_use())
        print(f"\n{sections['memory']}")

    if not arguments.pattern and set(peers) == set(everyone):
        tables.rewrite(ROOT / "docs/speed.md", sections)
        chart.draw(races, ROOT / "docs/speed.png")
        print("\nWrote docs/speed.md and docs/speed.png")


if __name__ == "__main__":
    main()
