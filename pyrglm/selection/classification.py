"""Tables that judge a classifier: the ROC curve and the confusion matrix. This imports pandas."""

import numpy as np
import pandas as pd

from pyrglm.arrays import Floats, Ints
from pyrglm.selection.measures import rises

_ROC_COLUMNS = pd.Index(["FPR", "TPR"])


class ConfusionTable(pd.DataFrame):
    """Counts of predicted (rows) by true (columns) classes. It prints with its totals."""

    @property
    def percent_correct(self) -> float:
        """The share of the counts whose predicted class is the true one, from 0 to 1 as in R."""
        agree = self.index.to_numpy()[:, None] == self.columns.to_numpy()
        return float(self.to_numpy()[agree].sum() / self.to_numpy().sum())

    def __deepcopy__(self, memo: object = None) -> "ConfusionTable":
        return ConfusionTable(self.copy())

    def __repr__(self) -> str:
        counts = self.to_numpy()
        counts = np.column_stack((counts, counts.sum(axis=1)))
        rows, columns = (pd.Index([*axis, "Total"], name=axis.name) for axis in self.axes)
        table = pd.DataFrame(np.vstack((counts, counts.sum(axis=0))), rows, columns)
        return f"{table}\n\nPercent Correct: {self.percent_correct:.4g}"


def confusion_table(predicted: Ints, counts: Floats, labels: np.ndarray) -> ConfusionTable:
    """`counts` is rows by classes. As in R, a class that is never predicted has no row."""
    table = np.column_stack([np.bincount(predicted, true, len(labels)) for true in counts.T])
    if np.allclose(table, table.round(), rtol=1e-12, atol=0):
        table = table.round().astype(np.int64)
    seen = np.bincount(predicted, minlength=len(labels)) > 0
    rows = pd.Index(labels[seen], name="Predicted", tupleize_cols=False)
    return ConfusionTable(table[seen], rows, pd.Index(labels, name="True", tupleize_cols=False))


def roc_table(scores: Floats, counts: Floats) -> pd.DataFrame:
    """The false and true positive rates at each distinct score, from the highest down."""
    order = np.argsort(-scores)
    is_last = np.append(rises(-scores[order]), True)
    passed = counts[order].cumsum(axis=0)[is_last]
    return pd.DataFrame(passed / passed[-1], columns=_ROC_COLUMNS.copy(), copy=False)
