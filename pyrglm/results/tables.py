"""Printed results: R's number formats and table layout, as text and as HTML."""

import html
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

_HTML_ROWS = 20  # a longer table scrolls
NOT_CONVERGED_NOTE = "The path ends before a lambda that did not converge."


class Summary(NamedTuple):
    """Lines of text, a table with labelled rows, and closing notes."""

    heading: list[str]
    rows: list[str]
    columns: dict[str, list[str]]
    notes: list[str]

    def text(self) -> str:
        width = max(map(len, self.rows))
        cells = [[label.ljust(width) for label in ["", *self.rows]]]
        for title, values in self.columns.items():
            width = max(map(len, [title, *values]))
            cells.append([cell.rjust(width) for cell in [title, *values]])
        table = "\n".join(" ".join(line) for line in zip(*cells, strict=True))
        return "\n\n".join([*self.heading, table, *self.notes])

    def html(self) -> str:
        head = _tags("th", ["", *self.columns])
        body = "".join(
            f"<tr>{_tags('th', [label])}{_tags('td', values)}</tr>"
            for label, *values in zip(self.rows, *self.columns.values(), strict=True)
        )
        # The classes keep Jupyter's MathJax away from dollar signs in the user's labels.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{_tags("p", self.heading)}'
            f'<div style="max-height:{2 * _HTML_ROWS}em;overflow:auto"><table>'
            f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
            f"{_tags('p', self.notes)}</div>"
        )


class Printed(ABC):
    """A base for results that print as a table, also in a notebook."""

    def __repr__(self) -> str:
        return self._summary().text()

    def _repr_html_(self) -> str:
        return self._summary().html()

    @abstractmethod
    def _summary(self) -> Summary: ...


def _tags(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)


def format_column(values: Iterable[float], digits: int) -> list[str]:
    """One format for all: enough decimals for `digits` significant figures of each value, less
    trailing zeros, and scientific notation only where it is narrower."""
    values = [value + 0.0 for value in values]  # no negative zero
    decimals = figures = 0
    for value in values:
        mantissa, _, exponent = f"{abs(value):.{digits - 1}e}".partition("e")
        needed = len(mantissa.rstrip("0").partition(".")[2])
        figures = max(figures, needed)
        decimals = max(decimals, needed - int(exponent or 0))
    fixed = [f"{value:.{decimals}f}" for value in values]
    scientific = [f"{value:.{figures}e}" for value in values]
    return min(fixed, scientific, key=lambda column: max(map(len, column)))


def heading(call: str, family: object, classnames: np.ndarray | None) -> list[str]:
    lines = [f"Call:  {call}"]
    if classnames is not None:
        first, *others = map(str, classnames.tolist())
        if family == "multinomial":
            lines.append(f"Classes: {', '.join([first, *others])}")
        else:
            lines.append(f"Modelled class: {' or '.join(others)} (against {first})")
    return lines


def cv_summary(lines: list[str], columns: dict[str, list[Any]]) -> Summary:
    """Each column holds two values, for the rows min and 1se."""
    cells = {title: _chosen_values(values) for title, values in columns.items()}
    return Summary(lines, ["min", "1se"], cells, [])


def _chosen_values(values: list[Any]) -> list[str]:
    if not isinstance(values[0], float) or not np.isfinite(values).all():
        return [str(value) for value in values]
    # As in R, no entry has more decimals than give its column's largest about four figures.
    decimals = max(0, round(4 - math.log10(max(map(abs, values)) or 1.0)))
    return format_column([round_as_r(value, decimals) for value in values], 4)


def round_as_r(value: float, decimals: int) -> float:
    """R's `round`: the nearer neighbour as measured in doubles, and the even one on a tie."""
    scale = 10.0**decimals
    steps = math.floor(value * scale)
    down, up = steps / scale, math.ceil(value * scale) / scale
    return down if (value - down, steps % 2) < (up - value, 1) else up
