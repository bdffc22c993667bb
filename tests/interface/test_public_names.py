"""The package's names are imported on first use."""

import ast
import inspect

import pyrglm


def test_type_checkers_see_the_names_that_programs_get():
    (block,) = (n for n in ast.parse(inspect.getsource(pyrglm)).body if isinstance(n, ast.If))
    declared = {name.asname: line.module for line in block.body for name in line.names}
    assert declared.keys() == {*pyrglm.__all__, "reference", "sklearn"}
    assert set(pyrglm.__all__) <= set(dir(pyrglm))
    for name in set(pyrglm.__all__) - {"families"}:
        assert getattr(pyrglm, name).__module__ == declared[name]
