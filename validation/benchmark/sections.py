"""The parts of docs/speed.md. Each is measured and written alone; a new model adds one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from validation.benchmark import chart, rows, tables
from validation.benchmark.memory import memory_use
from validation.benchmark.race import PEER_PYTHONS, ROOT, Race, race
from validation.benchmark.start_up import start_up_seconds


@dataclass(frozen=True)
class RaceTable:
    rows: Sequence[rows.Row]
    ratios: Callable[[Sequence[Race]], dict[str, list[float]]]  # the lines of its summary
    peers: Sequence[str] = ()
    chart: str | None = None  # a file under docs/

    def run(self, chosen: Sequence[rows.Row], peers: Sequence[str], draw: bool) -> str:
        """Race the rows, printing each as it ends, and return the section's Markdown."""
        lines = [tables.race_header(peers)]
        print(f"Milliseconds (largest KKT violation)\n\n{lines[0]}")
        races = []
        for row in chosen:
            races.append(race(row, peers))
            lines.append(tables.race_line(races[-1], peers))
            print(lines[-1], flush=True)
        parts = [tables.summary(self.ratios(races))]
        print(f"\n{parts[0]}")
        if self.chart and draw:
            chart.draw(races, ROOT / "docs" / self.chart)
            parts.append(f"![Each rival's time as a multiple of pyrglm's, by row]({self.chart})")
        return "\n\n".join([*parts, "\n".join(lines)])


RACES = {
    "elastic-net": RaceTable(rows.ELASTIC_NET, tables.by_rival, tuple(PEER_PYTHONS), "speed.png"),
    "families": RaceTable(rows.FAMILIES, tables.by_model),
    "r-solver": RaceTable(rows.R_SOLVER, tables.against_r),
}
MEASUREMENTS: dict[str, Callable[[], str]] = {
    "start-up": lambda: tables.start_up_table(start_up_seconds()),
    "memory": lambda: tables.memory_table(memory_use()),
}
