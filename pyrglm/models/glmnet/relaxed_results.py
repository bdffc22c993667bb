"""The results of relaxed fits. As in R, their methods take `gamma` straight after `s`."""
# mypy: disable-error-code="override"

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from pyrglm.models.glmnet.cv_result import CvGlmnetFit
from pyrglm.models.glmnet.problem import GlmnetPath
from pyrglm.models.glmnet.result import GlmnetFit, from_path

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class RelaxedFit(GlmnetFit):
    """A `GlmnetFit` that has the field `relaxed`."""

    def coef(
        self, s: ArrayLike | None = None, gamma: ArrayLike = 1, exact: bool = False, **data: Any
    ) -> Any:
        """As `GlmnetFit.coef`."""
        return super().coef(s, exact, gamma=gamma, **data)

    def predict(
        self,
        newx: Any = None,
        s: ArrayLike | None = None,
        gamma: ArrayLike = 1,
        type: str = "link",
        exact: bool = False,
        newoffset: ArrayLike | None = None,
        **data: Any,
    ) -> Any:
        """As `GlmnetFit.predict`."""
        return super().predict(newx, s, type, exact, newoffset, gamma=gamma, **data)

    def plot(
        self,
        xvar: str = "lambda",
        label: bool = False,
        sign_lambda: int = -1,
        gamma: float = 1,
        **options: Any,
    ) -> Any:
        """As `GlmnetFit.plot`."""
        return super().plot(xvar, label, sign_lambda, gamma=gamma, **options)


@dataclass(frozen=True, eq=False, repr=False)
class CvRelaxedFit(CvGlmnetFit):
    """A `CvGlmnetFit` that has the field `relaxed`."""

    def coef(
        self,
        s: ArrayLike | str = "lambda.1se",
        gamma: ArrayLike | str | None = None,
        exact: bool = False,
        **data: Any,
    ) -> Any:
        """As `CvGlmnetFit.coef`."""
        return super().coef(s, exact, gamma=gamma, **data)

    def predict(
        self,
        newx: Any = None,
        s: ArrayLike | str = "lambda.1se",
        gamma: ArrayLike | str | None = None,
        type: str = "link",
        exact: bool = False,
        newoffset: ArrayLike | None = None,
        **data: Any,
    ) -> Any:
        """As `CvGlmnetFit.predict`."""
        return super().predict(newx, s, type, exact, newoffset, gamma=gamma, **data)

    def plot(self, se_bands: bool = True, sign_lambda: int = -1, **options: Any) -> "Axes":
        """As `CvGlmnetFit.plot`."""
        return super().plot(sign_lambda, se_bands=se_bands, **options)


def with_refits(fit: GlmnetFit, refits: GlmnetPath) -> RelaxedFit:
    fields = {name: value for name, value in vars(fit).items() if name != "relaxed"}
    penalised = GlmnetFit(**fields)
    relaxed = from_path(refits, fit.nobs, fit.labels, fit.feature_names, fit.settings, penalised)
    return RelaxedFit(**fields, relaxed=relaxed)
