"""A near miss gets an error that says what was meant."""

import numpy as np
import pytest

import pyrglm
from tests.interface.examples import make_data

X, Y = make_data()


@pytest.mark.parametrize(
    ("function", "typed", "meant"),
    [
        (pyrglm.cindex, "wieghts", "weights"),
        (pyrglm.coxnet_deviance, "std_weight", "std_weights"),
        (pyrglm.expand_spline, "degrees", "degree"),
        (pyrglm.glmnet_measures, "famly", "family"),
        (pyrglm.make_x, "naimpute", "na_impute"),
        (pyrglm.surv, "stata", "strata"),
        (pyrglm.GrpregFit.coef, "lamda", "lambda_"),
        (pyrglm.GrpregFit.log_lik, "REML", "reml"),
        (pyrglm.GrpregFit.select, "dfmethod", "df_method"),
        (pyrglm.CvGrpregFit.predict, "X", "x"),
        (lambda **typed: pyrglm.glmnet(X, Y, **typed), "lamda", "lambda_"),
        (pyrglm.SglFit.coef, "lambda_", "lam"),
        (pyrglm.SglFit.predict, "newx", "new_x"),
        (pyrglm.CvStandGlFit.predict, "newoffset", "new_offset"),
        (pyrglm.CvSglFit.verify, "weight", "weights"),
    ],
)
def test_a_misspelt_argument(function, typed, meant):
    with pytest.raises(TypeError, match=f"no argument '{typed}'. Did you mean '{meant}'"):
        function(**{typed: 1})


@pytest.mark.parametrize(
    ("name", "maker"),
    [
        ("Gamma", "gamma"),
        ("quasipoisson", "quasipoisson"),
        ("inverse.gaussian", "inverse_gaussian"),
    ],
)
def test_the_name_of_a_family_object(name, maker):
    with pytest.raises(ValueError, match=f"pass pyrglm.families.{maker}"):
        pyrglm.glmnet(X, Y, family=name)


def test_a_choice_of_cross_validation_on_a_plain_fit():
    with pytest.raises(TypeError, match=r"Only a cross-validated result.* knows 'lambda.min'"):
        pyrglm.glmnet(X, Y).coef(s="lambda.min")


def test_assessing_a_model_that_is_not_glmnet():
    with pytest.raises(TypeError, match=r"not a GrpregFit\. For another model, give its linear"):
        pyrglm.assess_glmnet(
            pyrglm.grpreg(X, Y, [j // 2 + 1 for j in range(X.shape[1])], nlambda=2), X, Y
        )


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("coef", r"fit\.coef"),
        ("cv", "cv_glmnet"),
        ("SGL", "'sgl'"),
        ("cvSGL", "'cv_sgl'"),
        ("bigGlm", "'big_glm'"),
        ("standGL", "'stand_gl'"),
        ("makeX", "'make_x'"),
    ],
)
def test_a_name_as_r_spells_it(typed, hint):
    with pytest.raises(AttributeError, match=hint):
        getattr(pyrglm, typed)


def test_data_as_r_takes_it():
    with pytest.raises(TypeError, match=r"no argument 'X'\. Did you mean 'x'"):
        pyrglm.grpreg(X=X, y=Y)
    with pytest.raises(TypeError, match="not a dict"):
        pyrglm.sgl({"x": X, "y": Y}, range(X.shape[1]))
    with pytest.raises(TypeError, match="pass x and y separately"):
        pyrglm.sgl(data={"x": X, "y": Y})
    with pytest.raises(TypeError, match=r"Make one with pyrglm\.surv"):
        pyrglm.Surv(np.ones(3), np.ones(3))
