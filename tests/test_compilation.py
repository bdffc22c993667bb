"""What is compiled, and when. Each of these runs new processes."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pyrglm
from pyrglm.compiled.cache import is_hashed

FIT = """
import sys
import numpy as np
from numba.core import event
with event.install_recorder("numba:compile") as compiled:
    import pyrglm
    x = np.sin(np.arange(600.0) ** 2).reshape(100, 6)
    assert pyrglm.glmnet(x, x[:, 0] + x[::-1, 1]).df[-1] > 0
print(len(compiled.buffer), *{"pandas", "matplotlib", "cvxpy", "tqdm"} & set(sys.modules))
"""
LOSS = """
import numpy as np
from pyrglm.families.response import named_response
print(named_response(0, np.ones(1), np.ones(1), None, False).differentiate(np.full(8, 3.0))[0])
"""


@pytest.fixture
def install(tmp_path):
    """A copy of the package with no compiled code."""
    source, skipped = Path(pyrglm.__file__).parent, shutil.ignore_patterns("__pycache__")
    shutil.copytree(source, tmp_path / "pyrglm", ignore=skipped)
    return tmp_path


def run(code, folder, **variables):
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=folder, env=environment | variables, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().split(), done.stderr.decode().splitlines()


def test_the_first_fit_says_that_it_compiles_and_the_next_process_compiles_nothing(install):
    (count,), (line,) = run(FIT, install)
    assert int(count) > 0
    assert "compiling" in line
    assert "once" in line
    assert run(FIT, install) == (["0"], [])


def test_an_edit_to_a_called_function_is_never_served_stale(install):
    assert run(LOSS, install)[0] == ["2.0"]
    file = install / "pyrglm/families/squared_error.py"
    file.write_bytes(file.read_bytes().replace(b"0.5 * error", b"1.25 * error"))
    assert run(LOSS, install)[0] == ["5.0"]


def test_an_install_with_no_writable_folder_works(install):
    # A file where a folder is wanted stops even the superuser.
    for folder in [path.parent for path in install.rglob("__init__.py")]:
        (folder / "__pycache__").touch()
    (home := install / "home").touch()
    (count,), _ = run(FIT, install, HOME=str(home), XDG_CACHE_HOME=str(home))
    assert int(count) > 0
    assert not list(install.rglob("*.nbi"))


def test_the_loops_are_right_on_a_processor_without_vector_extensions(tmp_path):
    tests = Path(__file__).parent / "engine" / "test_strips.py"
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", tests]
    done = subprocess.run(command, env=os.environ | plain, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_hot_loops_are_vectorised(install):
    code = r"""
import re
import numpy as np
from pyrglm.compiled import vectors
from pyrglm.compiled.records import by_reference
from pyrglm.designs import dense_storage, design_for, lines
from pyrglm.penalties.elastic_net import ElasticNet
from pyrglm.solver.cholesky import empty_factor
import numba

v, m, i = np.ones(8), np.ones((8, 8)), np.arange(8)
calls = [
    (lambda m, i, v: lines.add_lines(m, i, v, 0, v), m, i, v),
    (lambda m, i, v: lines.dot_lines(m, i, 0, v, v), m, i, v),
    (lambda m, i, v: lines.add_lines(m, i, v, 0, v), m, i, m),
    (lambda m, i, v: lines.dot_lines(m, i, 0, v, v), m, i, m),
    (lambda a, b: vectors.dot(a, b), v, v),
    (lambda a, b: vectors.add_scaled(a, 3.0, b), v, v),
    (lambda factor, v: by_reference(factor).update(0, 1.0, v), empty_factor(8), v),
    (lambda net, v, m: by_reference(net).linearize(3.0, v, v, m), ElasticNet(v, v, v, v), v, m),
]
functions = [numba.njit(call) for call, *_ in calls]
for function, (_, *arguments) in zip(functions, calls):
    function(*arguments)
design_for(np.eye(8), np.full(8, 1 / 8), True)
for function in [*functions, dense_storage.moments]:
    (code,) = function.inspect_llvm().values()
    print(bool(re.search(r"fmul[a-z ]*<\d+ x double>", code)))
"""
    assert run(code, install)[0] == ["True"] * 9


def test_the_cache_hashes_every_module_that_compiled_code_takes_a_name_from():
    root, marks = Path(pyrglm.__file__).parents[1], {"kernel", "inner", "inlined", "with_methods"}
    sources = set()
    for file in filter(is_hashed, (root / "pyrglm").rglob("*.py")):
        body = ast.parse(file.read_bytes()).body
        used = {
            getattr(part, "id", None)
            for node in body
            if marks & set(map(ast.unparse, getattr(node, "decorator_list", ())))
            for part in ast.walk(node)
        }
        for node in body:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("pyrglm."):
                home = root / node.module.replace(".", "/")
                names = {each.name for each in node.names} & used
                sources |= {home / name if home.is_dir() else home for name in names}
    missed = {each.name for each in sources if not is_hashed(each.with_suffix(".py"))}
    assert missed == {"arrays"}  # which has only annotations
