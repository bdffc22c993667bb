"""The parts of docs/speed.md. Each is measured and written alone; a new model adds one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from validation.benchmark import (
    chart,
    graph_race,
    group_race,
    group_rows,
    interaction_race,
    rows,
    tables,
)
from validation.benchmark.clustering import clustering_table
from validation.benchmark.containers import container_table
from validation.benchmark.estimators import estimator_table
from validation.benchmark.first_calls import first_call_table
from validation.benchmark.large_data import large_data_tables
from validation.benchmark.limits import limit_table
from validation.benchmark.memory import memory_use
from validation.benchmark.methods import glmnet_pairs, grpreg_pairs, method_tables
from validation.benchmark.race import PEER_PYTHONS, ROOT, Race, race
from validation.benchmark.scaling import scaling_table
from validation.benchmark.spca_race import spca_tables
from validation.benchmark.start_up import start_up_seconds
from validation.benchmark.threads import threads_table


class Contest(NamedTuple):
    """How one kind of row is raced, and shown."""

    race: Callable[[Any, Sequence[str]], Race]
    header: Callable[[Sequence[str]], str]
    line: Callable[[Race, Sequence[str]], str]
    environment: str  # the name of the R environment that it runs in


GLMNET = Contest(race, tables.race_header, tables.race_line, "r45")
GROUPS = Contest(group_race.race, tables.group_header, tables.group_line, "r43")
GRAPHS = Contest(graph_race.race, tables.graph_header, tables.graph_line, "r45")


@dataclass(frozen=True)
class RaceTable:
    rows: Sequence[Any]
    ratios: Callable[[Sequence[Race]], dict[str, list[float]]]  # the lines of its summary
    peers: Sequence[str] = ()
    chart: str | None = None  # a file under docs/
    contest: Contest = GLMNET
    package: str = "glmnet"
    is_optional: bool = False  # conda-forge lacks the package, so the table waits for it

    def run(self, chosen: Sequence[Any], peers: Sequence[str], draw: bool) -> str:
        """Race the rows, printing each as it ends, and return the section's Markdown."""
        lines = [self.contest.header(peers)]
        print(f"Milliseconds (largest KKT violation)\n\n{lines[0]}")
        races = []
        for row in chosen:
            races.append(self.contest.race(row, peers))
            lines.append(self.contest.line(races[-1], peers))
            print(lines[-1], flush=True)
        parts = [tables.summary(self.ratios(races))]
        print(f"\n{parts[0]}")
        if self.chart and draw:
            chart.draw(races, ROOT / "docs" / self.chart)
            parts.append(f"![Each rival's time as a multiple of pyrglm's, by row]({self.chart})")
        return "\n\n".join([*parts, "\n".join(lines)])


class Measurement(NamedTuple):
    """A section with a method of its own."""

    run: Callable[[], str]
    environment: str = GLMNET.environment
    package: str = "glmnet"


RACES = {
    "elastic-net": RaceTable(rows.ELASTIC_NET, tables.by_rival, tuple(PEER_PYTHONS), "speed.png"),
    "families": RaceTable(rows.FAMILIES, tables.by_model),
    "r-solver": RaceTable(rows.R_SOLVER, tables.against_r),
    "grpreg": RaceTable(
        group_rows.GRPREG, tables.against_adelie, ("adelie",), contest=GROUPS, package="grpreg"
    ),
    "sgl": RaceTable(
        group_rows.SGL, tables.against_r, contest=GROUPS, package="SGL", is_optional=True
    ),
    "glasso": RaceTable(
        graph_race.GRAPHS,
        tables.against_graph_rivals,
        graph_race.GRAPH_PEERS,
        contest=GRAPHS,
        package="glasso",
    ),
    "glinternet": RaceTable(
        interaction_race.ROWS,
        tables.against_r,
        contest=GROUPS._replace(race=interaction_race.race),
        package="glinternet",
        is_optional=True,
    ),
}
MEASUREMENTS = {
    "limits": Measurement(limit_table),
    "clustering": Measurement(clustering_table),
    "estimators": Measurement(estimator_table),
    "sparse-pca": Measurement(spca_tables),
    "interfaces": Measurement(lambda: f"{method_tables(glmnet_pairs)}\n\n{container_table()}"),
    "grpreg-methods": Measurement(
        lambda: method_tables(grpreg_pairs), GROUPS.environment, "grpreg"
    ),
    "scaling": Measurement(scaling_table),
    "large-data": Measurement(large_data_tables),
    "threads": Measurement(threads_table),
    "start-up": Measurement(lambda: tables.start_up_table(start_up_seconds())),
    "first-calls": Measurement(first_call_table),
    "memory": Measurement(lambda: tables.memory_table(memory_use())),
}
