"""glmnet's exports and their arguments, read from live R: pyrglm has each, or says why not."""

import inspect
from collections.abc import Iterator
from typing import Any

import pyrglm
import reference_r
from validation.parity.gaps import Case, Gap, same
from validation.parity.glmnet_family_problems import any_model

# R's functions, by the name in pyrglm. Methods are found on a fit of their class.
_FUNCTIONS = {
    "assess.glmnet": "assess_glmnet",
    "bigGlm": "big_glm",
    "Cindex": "cindex",
    "confusion.glmnet": "confusion_glmnet",
    "coxnet.deviance": "coxnet_deviance",
    "cv.glmnet": "cv_glmnet",
    "glmnet": "glmnet",
    "glmnet.measures": "glmnet_measures",
    "makeX": "make_x",
    "relax.glmnet": "relax_glmnet",
    "roc.glmnet": "roc_glmnet",
    "stratifySurv": "surv",
}
_CLASSES = {
    **dict.fromkeys(("glmnet", "elnet"), "gaussian"),
    **{"lognet": "binomial", "fishnet": "poisson", "multnet": "multinomial"},
    **{"mrelnet": "mgaussian", "coxnet": "cox", "glmnetfit": "probit"},
}

_INTERNAL = "a step inside cv.glmnet, whose result is `fit_preval`"
_PART_OF_MAKE_X = "a step inside makeX; `make_x(na_impute=, sparse=)` does its job"
OMITTED = {
    "buildPredmat": _INTERNAL,
    "coxgrad": "a step of R's Cox solver; `fit.verify` judges a fit by its gradient",
    "family": "the field `fit.family`",
    "glmnet.control": "there is no global state: its arguments are keywords of `glmnet`",
    "na.replace": _PART_OF_MAKE_X,
    "na_sparse_fix": _PART_OF_MAKE_X,
    "prepareX": _PART_OF_MAKE_X,
    "print": "`print(fit)`, which takes no `digits`",
    "rmult": "draws example data; `numpy.random.Generator.multinomial` does the same",
    "[": "`y[rows]`, with no second index",
}
OMITTED_ARGUMENTS = {
    ("stratifySurv", "y"): "`surv` takes the times and the strata in one call",
    ("glmnet.control", "factory"): "there are no global values to reset",
}


def cases() -> Iterator[Case]:
    yield Case("exports: every function and argument, or a reason", _functions)
    yield Case("exports: every control value", _control_values)


def _python_name(argument: str) -> str:
    return "lambda_" if argument == "lambda" else argument.replace(".", "_")


def _omitted_as(name: str) -> str | None:
    return next((key for key in OMITTED if name == key or name.startswith(f"{key}.")), None)


def _counterpart(name: str) -> tuple[Any, int]:
    """Our function or bound method, and how many of R's first arguments stand for the fit."""
    if name in _FUNCTIONS:
        return getattr(pyrglm, _FUNCTIONS[name]), 0
    generic, _, r_class = name.partition(".")
    problem = any_model(_CLASSES.get(r_class, "cox"), "tall", nlambda=3)
    function = pyrglm.cv_glmnet if r_class.startswith("cv.") else pyrglm.glmnet
    result = function(problem.x, problem.y, relax="relaxed" in r_class, **problem.options)
    return getattr(result, generic), 1


def _functions() -> Iterator[Gap]:
    signatures = reference_r.signatures("glmnet")
    for name, arguments in signatures.items():
        if _omitted_as(name):
            continue
        function, skipped = _counterpart(name)
        wanted = [
            _python_name(argument)
            for argument in arguments[skipped:]
            if argument != "..." and (name, argument) not in OMITTED_ARGUMENTS
        ]
        ours = [each for each in inspect.signature(function).parameters if each in wanted]
        yield same(f"arguments of {name}, in order", " ".join(ours), " ".join(wanted))
    stale = OMITTED.keys() - set(map(_omitted_as, signatures))
    stale |= {pair for pair in OMITTED_ARGUMENTS if pair[1] not in signatures[pair[0]]}
    yield same("reasons for what R does not have", str(stale or ""), "")


def _control_values() -> Iterator[Gap]:
    """Each is accepted as a keyword and in `control`, and R's default is ours."""
    problem = any_model("binomial", "tall")
    defaults, usual = reference_r.call("glmnet", "glmnet.control"), pyrglm.glmnet(**problem.data)
    for name in reference_r.signatures("glmnet")["glmnet.control"]:
        if ("glmnet.control", name) not in OMITTED_ARGUMENTS:
            value = None if defaults[name] is None else defaults[name].item()
            control = {_python_name(name): value}
            for options in (control, {"control": control}):
                yield same(name, pyrglm.glmnet(**problem.data, **options).lambda_, usual.lambda_)
