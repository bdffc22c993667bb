"""The examples in docstrings and in the manual run, and the docstrings cover the arguments."""

import doctest
import importlib
import inspect
import re
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

import pyrglm

PACKAGE = Path(pyrglm.__file__).parent
ROOT = Path(__file__).parents[2]
MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>>" in path.read_text(encoding="utf-8")
]
PAGES = [
    path
    for path in sorted([ROOT / "README.md", *ROOT.glob("docs/*.md")])
    if "```pycon" in path.read_text(encoding="utf-8")
]
SCRIPTS = [
    path
    for path in sorted(ROOT.glob("examples/*.py"))
    if "reference_r" not in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("module", MODULES)
def test_docstring_examples(module):
    results = doctest.testmod(
        importlib.import_module(module), extraglobs={"np": np, "pyrglm": pyrglm}
    )
    assert results.attempted > 0
    assert results.failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_manual_examples(page):
    plt.switch_backend("agg")
    blocks = re.findall(r"```pycon\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    text = "\n".join(blocks).replace("\n\n", "\n<BLANKLINE>\n")
    text = text.replace("<BLANKLINE>\n>>>", ">>>")
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    plt.close("all")
    assert results.attempted > 0
    assert results.failed == 0


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.name)
def test_example_scripts(script, tmp_path, monkeypatch, capsys):
    plt.switch_backend("agg")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", [script.name, "1"])  # one data set, for a simulation
    runpy.run_path(str(script))
    plt.close("all")
    assert (tmp_path / capsys.readouterr().out.split()[-1]).is_file()


@pytest.mark.parametrize(
    "function",
    [
        pyrglm.glmnet,
        pyrglm.grpreg,
        pyrglm.grpsurv,
        pyrglm.gbridge,
        pyrglm.cv_grpreg,
        pyrglm.cv_grpsurv,
        pyrglm.GrpregFit.coef,
        pyrglm.GrpregFit.predict,
        pyrglm.GrpregFit.select,
        pyrglm.GrpregFit.plot,
        pyrglm.GrpregFit.plot_spline,
        pyrglm.CvGrpregFit.plot,
        pyrglm.cv_glmnet,
        pyrglm.relax_glmnet,
        pyrglm.big_glm,
        pyrglm.assess_glmnet,
        pyrglm.roc_glmnet,
        pyrglm.confusion_glmnet,
        pyrglm.glmnet_measures,
        pyrglm.GlmnetFit.survfit,
        pyrglm.GlmnetFit.coef,
        pyrglm.GlmnetFit.predict,
        pyrglm.GlmnetFit.verify,
        pyrglm.GlmnetFit.plot,
        pyrglm.CvGlmnetFit.plot,
        pyrglm.glinternet,
        pyrglm.cv_glinternet,
        pyrglm.GlinternetFit.coef,
        pyrglm.GlinternetFit.effects,
        pyrglm.GlinternetFit.predict,
        pyrglm.GlinternetFit.verify,
        pyrglm.GlinternetFit.plot,
        pyrglm.GlinternetFit.plot_interactions,
        pyrglm.CvGlinternetFit.plot,
        pyrglm.sgl,
        pyrglm.cv_sgl,
        pyrglm.stand_gl,
        pyrglm.cv_stand_gl,
        pyrglm.SglFit.coef,
        pyrglm.SglFit.predict,
        pyrglm.SglFit.verify,
        pyrglm.SglFit.plot,
        pyrglm.CvSglFit.plot,
        pyrglm.cluster_features,
        pyrglm.cluster_lasso,
        pyrglm.cv_cluster_lasso,
        pyrglm.FeatureClusters.plot,
        pyrglm.CvClusterLassoFit.plot,
        pyrglm.spca,
        pyrglm.rspca,
        pyrglm.robspca,
        pyrglm.enet_spca,
        pyrglm.spca_path,
        pyrglm.SpcaFit.predict,
        pyrglm.SpcaFit.plot,
        pyrglm.SpcaFit.verify,
        pyrglm.EnetSpcaFit.verify,
        pyrglm.SpcaPath.plot,
        pyrglm.glasso,
        pyrglm.glassopath,
        pyrglm.cv_glasso,
        pyrglm.GlassoFit.verify,
        pyrglm.GlassoFit.plot,
        pyrglm.GlassoPath.plot,
        pyrglm.CvGlassoFit.plot,
    ],
)
def test_docstring_lists_the_arguments(function):
    section = inspect.getdoc(function).split("Parameters\n----------\n")[1].split("\n\n")[0]
    entries = [line.split(" : ")[0] for line in section.splitlines() if not line.startswith(" ")]
    documented = {name.lstrip("*") for entry in entries for name in entry.split(", ")}
    assert documented == set(inspect.signature(function).parameters) - {"self"}
