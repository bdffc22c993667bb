"""The manual's examples that need R. The tests run all the others, which are in `pycon` blocks.

The R code of docs/from-r.md must give the numbers that the page shows for Python. A section there
is named after its R package, and runs where R has that.
"""

import doctest
import io
import re
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import pyrglm
import reference_r
from reference_r.runtime import defined
from validation.parity.gaps import Case, Gap, close, same
from validation.parity.tolerances import Tolerance

_DOCS = Path(__file__).parents[2] / "docs"
_PAIR = re.compile(
    r"^## ([^\n]+)\n(?:(?!\n## ).)*?```r\n(.*?)```\s*```pycon\n(.*?)```", re.S | re.M
)
_SHOWN = """function(code) {
    place <- new.env()
    attached <- search()
    on.exit(for (name in setdiff(search(), attached)) detach(name, character.only = TRUE))
    results <- lapply(parse(text = code), function(line) {
        suppressMessages(withVisible(eval(line, place)))
    })
    as.numeric(unlist(lapply(results, function(result) if (result$visible) result$value)))
}"""


def cases() -> Iterator[Case]:
    pages = {path.name: path.read_text(encoding="utf-8") for path in sorted(_DOCS.glob("*.md"))}
    for name, text in pages.items():
        if blocks := re.findall(r"```python\n(.*?)```", text, re.DOTALL):
            yield Case(f"manual: {name}", partial(_run, "\n".join(blocks)))
    if reference_r.is_installed("elasticnet"):
        script = _DOCS.parent / "examples" / "sparse_pca_r_data.py"
        yield Case(f"manual: {script.name}", partial(_run, script.read_text(encoding="utf-8")))
    (_, r_data, python_data), *sections = _PAIR.findall(pages["from-r.md"])
    for package, r, python in sections:
        if reference_r.is_installed(package):
            yield Case(f"from R: {package}", partial(_compare, r_data + r, python_data + python))


def _run(code: str) -> Iterator[Gap]:
    """The code, with its own assertions, raises nothing."""
    raised = ""
    with TemporaryDirectory() as folder, chdir(folder), redirect_stdout(io.StringIO()):
        try:
            exec(code, {"pyrglm": pyrglm})
        except Exception as error:
            raised = repr(error)
    yield same("what it raises", raised, "")


def _compare(r: str, python: str) -> Iterator[Gap]:
    shown = " ".join(example.want for example in doctest.DocTestParser().get_examples(python))
    ours = np.array(re.findall(r"-?\d+\.?\d*", shown), dtype=float)
    expected = np.array(defined(_SHOWN)(r))
    yield same("the count of numbers", len(ours), len(expected))
    yield close(Tolerance.FORMULA, "the numbers", ours, expected)
