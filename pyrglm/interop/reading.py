"""The public `read_r` and `r_data`."""

from pathlib import Path
from typing import Any

from pyrglm.atomic import FilePath
from pyrglm.inputs.frames import list_some
from pyrglm.inputs.options import did_you_mean, suggests_arguments


@suggests_arguments
def read_r(path: FilePath, name: str | None = None) -> Any:
    """Read a file of R's `saveRDS` or `save`. It needs pyrglm's extra `rdata`, and no R.

    Fits of `glmnet` and `cv.glmnet` become pyrglm's results. Vectors and matrices become arrays,
    or Series and DataFrames if they have names; factors become Categoricals, sparse matrices
    SciPy's, Surv objects `Surv`, and lists dicts or lists. Any other object, or a damaged file,
    raises a ValueError that names it. No R code in the file is run.

    Parameters
    ----------
    path : str or Path
        An .rds file gives its one object, and an .RData file a dict of its objects by name.
    name : str, optional
        Read only this object of an .RData file.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> fit = pyrglm.glmnet([[1, 0], [2, 1], [3, 0], [4, 1]], [1.0, 3.0, 3.0, 5.0])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     fit.to_rds(pathlib.Path(folder, "fit.rds"))
    ...     again = pyrglm.read_r(pathlib.Path(folder, "fit.rds"))
    >>> again.predict([[5, 0], [6, 1]], s=0.1).round(1)
    array([4.9, 6.7])
    """
    from pyrglm.interop.r_values import converted
    from pyrglm.interop.rds_parsing import parse

    file = Path(path).expanduser()
    value = parse(file.read_bytes(), path)
    if value.kind != "WORKSPACE":
        if name is not None:
            raise ValueError(f"{path} holds one object, which has no name: leave out name=.")
        return converted(value, file.name)
    objects = dict(value.pairs())
    if name is not None:
        if name not in objects:
            hint = did_you_mean(name, objects) or f" It has {list_some(list(objects))}."
            raise ValueError(f"{path} has no object {name!r}.{hint}")
        return converted(objects[name], name)
    try:
        return {key: converted(item, key) for key, item in objects.items()}
    except ValueError as error:
        raise ValueError(
            f"{error} To read one object of {path}, pass name=. It has {list_some(list(objects))}."
        ) from error


@suggests_arguments
def r_data(name: str, package: str = "datasets") -> Any:
    """R's `data(name, package=package)`, in the types that `read_r` returns.

    It needs R, that package, and pyrglm's extra `r`. For example, `r_data("Boston", "MASS")` is
    a DataFrame, and `r_data("QuickStartExample", "glmnet")` is a dict of x and y.

    Parameters
    ----------
    name : str
        The data set.
    package : str
        By default, R's own data sets.
    """
    for argument, value in (("name", name), ("package", package)):
        if not isinstance(value, str):
            raise TypeError(f"{argument} must be text, not {value!r}.")
    from pyrglm.interop.r_values import converted
    from pyrglm.interop.rds_parsing import parse
    from reference_r.datasets import dataset_names, serialized_dataset
    from reference_r.session import require_package

    require_package(package)
    if name not in (names := dataset_names(package)):
        raise ValueError(f"R's {package} has no data set {name!r}.{did_you_mean(name, names)}")
    return converted(parse(serialized_dataset(name, package), name), name)
