"""How far gaussian paths are from the least work that any solver must do on x."""

from functools import partial

import numpy as np

import pyrglm
from validation.benchmark.rows import ELASTIC_NET, Row
from validation.benchmark.tables import markdown_line, markdown_table
from validation.benchmark.timing import fastest


def limit_table() -> str:
    rows = [row for row in ELASTIC_NET if row.family == "gaussian" and not row.folds]
    lines = [_line(row) for row in rows if row.shape in ("tall", "wide")]
    header = (
        "problem",
        "pyrglm (ms)",
        "one pass (ms)",
        "passes",
        "Gram product (ms)",
        "Gram products",
    )
    return markdown_table(header, lines)


def _line(row: Row) -> str:
    x, y = row.data()
    fit = partial(pyrglm.glmnet, x, y, alpha=row.alpha, n_jobs=1, progress=False)
    fit()  # compiles, or loads the compiled code
    ours, one_pass = fastest(fit)[0], fastest(lambda: y @ x)[0]
    cells = [f"{ours * 1e3:.3g}", f"{one_pass * 1e3:.3g}", f"{ours / one_pass:.1f}", "", ""]
    if row.shape == "tall":
        by_column = np.asfortranarray(x)
        gram = fastest(lambda: by_column.T @ by_column)[0]
        cells[3:] = f"{gram * 1e3:.3g}", f"{ours / gram:.2f}"
    return markdown_line(row.name, *cells)
