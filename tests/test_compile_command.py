"""`python -m pyrglm compile`. Only its cheapest model is compiled afresh here."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from numba.core.caching import NullCache

import pyrglm.__main__ as command
from pyrglm import warm_up
from pyrglm.warm_up import MODELS

ROOT = Path(__file__).parents[1]
DRAWS = """
import pyrglm
rng = pyrglm.RRandom(5)
rng.sample(300, 7), rng.sample(3, 50, True, [1, 2, 3]), rng.rpois(4, 2), rng.rbinom(9, 1, 0.2)
"""


def test_a_later_process_compiles_nothing(tmp_path, monkeypatch):
    def run(*arguments):
        done = subprocess.run(
            [sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    first = run("-m", "pyrglm", "compile", "random")
    assert "compiling" in first.stderr
    assert first.stdout.startswith("random: ready")
    assert run("-c", DRAWS).stderr == ""


@pytest.fixture
def warmed(monkeypatch):
    calls = []
    monkeypatch.setattr(
        command, "warm_up", lambda model, with_sparse: calls.append((model, with_sparse))
    )
    return calls


def test_the_default_is_every_model_with_sparse_x(warmed):
    command.main(["compile"])
    assert warmed == [(model, True) for model in MODELS]


def test_named_models_and_dense_x(warmed):
    command.main(["compile", "cox", "sgl", "--dense"])
    assert warmed == [("cox", False), ("sgl", False)]


def test_a_misspelt_model_stops_it_before_any_work(warmed, capsys):
    with pytest.raises(SystemExit, match="2"):
        command.main(["compile", "cox", "gausian"])
    assert "Did you mean 'gaussian'?" in capsys.readouterr().err
    assert not warmed


def test_it_refuses_where_nothing_could_be_kept(warmed, monkeypatch):
    monkeypatch.setattr(command, "cache_for", lambda _: NullCache())
    with pytest.raises(SystemExit, match="NUMBA_CACHE_DIR"):
        command.main(["compile"])
    assert not warmed


@pytest.mark.parametrize("model", MODELS)
def test_each_model_runs_on_its_smallest_shape(model, monkeypatch, capsys):
    """Other tests compile these solvers too, so this adds little."""
    monkeypatch.setattr(warm_up, "_SHAPES", warm_up._SHAPES[:1])
    command.main(["compile", model, "--dense"])
    assert capsys.readouterr().out.startswith(f"{model}: ready")


def test_the_manual_lists_the_models():
    page = (ROOT / "docs/installing.md").read_text(encoding="utf-8")
    table = page.split("| name | compiles |")[1].split("\n\n")[0]
    names = [row.split("|")[1] for row in table.strip().splitlines()]
    assert re.findall(r"`(.+?)`", " ".join(names)) == list(MODELS)
