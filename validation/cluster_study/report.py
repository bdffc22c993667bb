"""Our errors beside the published ones, and which of them agree."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats
from validation.cluster_study import published
from validation.cluster_study.design import SCENARIOS, Design

PAGE = Path(__file__).parents[2] / "docs/cluster-study.md"
# These depend on the one training x by more than the tolerance allows, so they fail no run.
VARY_TOO_MUCH = tuple(("CGL", scenario) for scenario in ("A(b)", "A(d)", "B(c)", "B(d)"))
_STANDARD_ERRORS, _SHARE = 3, 0.1


class Cell(NamedTuple):
    method: str
    scenario: str
    mean: float
    error: float
    published: float
    published_error: float | None

    @property
    def gap(self) -> float:
        """In combined standard errors."""
        return (self.mean - self.published) / math.hypot(self.error, self.published_error or 0.0)

    @property
    def change(self) -> float:
        return self.mean / self.published - 1

    @property
    def agrees(self) -> bool:
        return abs(self.gap) <= _STANDARD_ERRORS or abs(self.change) <= _SHARE

    @property
    def fails(self) -> bool:
        return not self.agrees and (self.method, self.scenario) not in VARY_TOO_MUCH


def table_1(errors: Mapping[str, Floats]) -> list[Cell]:
    """From each method's test errors, as scenarios by replicates."""
    return [
        cell
        for method, means in published.TEST_ERRORS.items()
        for cell in _cells(method, errors[method], means, published.STANDARD_ERRORS[method])
    ]


def table_2(errors: Floats) -> list[Cell]:
    """From CGL's in-sample errors."""
    return _cells("CGL", errors, published.IN_SAMPLE_ERRORS_OF_CGL, [None] * len(SCENARIOS))


def markdown(title: str, cells: Sequence[Cell]) -> str:
    """Two lines for each method, and then every cell that is over 3 standard errors away."""
    lines = [_line(title, SCENARIOS), _line("---", ["---:"] * len(SCENARIOS))]
    for start in range(0, len(cells), len(SCENARIOS)):
        row = cells[start : start + len(SCENARIOS)]
        ours = [_figure(cell.mean, cell.error) for cell in row]
        marked = (text if c.agrees else f"**{text}**" for text, c in zip(ours, row, strict=True))
        lines.append(_line(row[0].method, marked))
        lines.append(_line("*published*", (_figure(c.published, c.published_error) for c in row)))
    far = [cell for cell in cells if abs(cell.gap) > _STANDARD_ERRORS]
    lines.append(
        f"\n{sum(cell.agrees for cell in cells)} of {len(cells)} cells are within "
        f"{_STANDARD_ERRORS} standard errors or {_SHARE:.0%}; any others are bold. "
        f"{len(far)} are beyond {_STANDARD_ERRORS} standard errors{':' if far else '.'}"
    )
    lines += [""] * bool(far) + [
        f"- {c.method} in {c.scenario}: {c.change:+.1%}, or {c.gap:+.1f} standard errors"
        for c in far
    ]
    return "\n".join(lines)


def _partition(model: str, design: Design) -> str:
    population, clusters = design.population, design.clusters
    blocks = clusters.labels[: population.blocks * population.size].reshape(population.blocks, -1)
    whole = blocks[np.ptp(blocks, axis=1) == 0, 0]
    merged, sizes = clusters.sizes > 1, clusters.sizes
    figures = (
        population.blocks,
        len(whole),
        np.count_nonzero(sizes[whole] == population.size),
        np.count_nonzero(merged),
        sizes.max(),
        f"{clusters.condition_numbers[merged].mean():.1f}",
    )
    return _line(model, map(str, figures))


def partitions(designs: Mapping[str, Design]) -> str:
    titles = "true blocks", "kept whole", "found exactly", "clusters of several columns"
    titles += "largest", "mean condition number"
    lines = [_line("model", titles), _line("---", ["---:"] * len(titles))]
    return "\n".join([*lines, *(_partition(*each) for each in designs.items())])


def by_draw(scenario: str, errors: Mapping[str, Floats]) -> str:
    """From each method's test errors, as draws of the training x by replicates."""
    titles = "published", "mean over the draws", "lowest draw", "highest draw", "first draw"
    lines = [_line(scenario, titles), _line("---", ["---:"] * len(titles))]
    at = SCENARIOS.index(scenario)
    for method, each in errors.items():
        means = each.mean(axis=1)
        cells = (
            _figure(published.TEST_ERRORS[method][at], published.STANDARD_ERRORS[method][at]),
            _figure(means.mean(), means.std(ddof=1) / math.sqrt(len(means))),
            *(_figure(mean, None) for mean in (means.min(), means.max(), means[0])),
        )
        lines.append(_line(method, cells))
    return "\n".join(lines)


def _cells(
    method: str, errors: Floats, means: Sequence[float], spreads: Sequence[float | None]
) -> list[Cell]:
    ours = errors.mean(axis=1), errors.std(axis=1, ddof=1) / math.sqrt(errors.shape[1])
    return [Cell(method, *each) for each in zip(SCENARIOS, *ours, means, spreads, strict=True)]


def _figure(mean: float, error: float | None) -> str:
    return f"{mean:.2f}" if error is None else f"{mean:.2f} ({error:.2f})"


def _line(first: str, cells: Iterable[str]) -> str:
    return f"| {' | '.join([first, *cells])} |"
