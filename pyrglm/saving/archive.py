"""The file: a ZIP archive of one JSON document and its arrays. docs/saving.md defines it."""

import json
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

import pyrglm
from pyrglm.atomic import FilePath, replacing

_MANIFEST = "pyrglm.json"
_ZIP_START = b"PK\x03\x04"


class _NewerFileError(ValueError):
    pass


def save(result: Any, path: FilePath) -> None:
    import zipfile

    from pyrglm.saving import document, kinds

    encoded, arrays = document.encode(result)
    manifest = {"format": kinds.current_format(), "pyrglm": pyrglm.__version__, "result": encoded}
    # A bare ZipInfo has a fixed date, so that one result always gives the same bytes.
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_MANIFEST), json.dumps(manifest), zipfile.ZIP_DEFLATED)
        for number, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def load(path: FilePath) -> Any:
    """Read the result that `save` wrote, in this version of pyrglm or an earlier one.

    Nothing in the file is run or imported. A damaged or newer file raises a ValueError.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> fit = pyrglm.glmnet([[1, 0], [2, 1], [3, 0], [4, 1]], [1.0, 3.0, 3.0, 5.0])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     fit.save(pathlib.Path(folder, "fit.pyrglm"))
    ...     again = pyrglm.load(pathlib.Path(folder, "fit.pyrglm"))
    >>> again.predict([[5, 0], [6, 1]], s=0.1).round(1)
    array([4.9, 6.7])
    """
    with Path(path).expanduser().open("rb") as file:
        if not _ZIP_START.startswith(file.read(len(_ZIP_START))):
            raise _foreign(path)
        try:
            result = _read(file, path)
        except (_NewerFileError, MemoryError):
            raise
        except Exception as error:  # zipfile, json, NumPy and pandas each have their own
            raise ValueError(f"{path} is damaged or cut short: {error}") from error
    if result is None:
        raise _foreign(path)
    return result


def _foreign(path: FilePath) -> ValueError:
    return ValueError(f"{path} was not written by `save`. For R's files, use pyrglm.read_r.")


def _read(file: BinaryIO, path: FilePath) -> Any:
    """None for another program's archive."""
    import zipfile

    from pyrglm.saving import document, kinds

    with zipfile.ZipFile(file) as archive:
        if _MANIFEST not in archive.namelist():
            return None

        @cache
        def array(number: int) -> np.ndarray:
            with archive.open(f"{number}.npy") as member:
                values = np.lib.format.read_array(member, allow_pickle=False)
                if member.read(1):  # the checksum is tested only at the end
                    raise ValueError(f"array {number} is longer than its header says.")
                return values

        manifest = json.loads(archive.read(_MANIFEST))
        try:
            if manifest["format"] not in range(1, kinds.current_format() + 1):
                raise document.UnknownKindError(f"format {manifest['format']}")
            return document.decode(manifest["result"], array, manifest["format"])
        except document.UnknownKindError as lacking:
            raise _NewerFileError(
                f"{path} was saved by pyrglm {manifest['pyrglm']}, and has {lacking}, which this "
                f"version ({pyrglm.__version__}) does not know. Upgrade pyrglm to read it."
            ) from None
