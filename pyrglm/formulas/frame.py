"""The data frame that `model_matrix` returns. Importing this imports pandas."""

import pandas as pd

from pyrglm.formulas.terms import Terms


class ModelMatrix(pd.DataFrame):
    """A DataFrame that also has `terms`. What is made from it is a plain DataFrame."""

    _metadata = ["terms"]  # noqa: RUF012
    terms: Terms

    def __deepcopy__(self, memo: object = None) -> "ModelMatrix":
        twin = ModelMatrix(self.copy())
        twin.terms, twin.attrs = self.terms, self.attrs.copy()
        return twin
