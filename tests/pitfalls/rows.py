"""`row` runs a test over the table."""

import sys

import pytest

from tests.pitfalls.table import TABLE


def row(name, *words, cases=None, families=None, where=None, once=False):
    """Run `test(entry)`, or `test(entry, case)` for each of a dict of `cases`.

    It is for the entries that take these `words`, have one of the `families`, and meet `where`.
    With `once`, it concerns nothing that a function's lines differ in, and runs on the first.
    """
    entries = [
        entry
        for entry in TABLE
        if entry.takes(*words)
        and name not in entry.exempt
        and (families is None or entry.family in families)
        and (where is None or where(entry))
    ]
    if once:
        entries = list({entry.name: entry for entry in entries[::-1]}.values())[::-1]
    assert entries, name
    over_entries = pytest.mark.parametrize("entry", entries, ids=lambda entry: entry.label)
    if cases is None:
        return over_entries

    def decorate(test):
        # One test for each case would take pytest longer than the fits do.
        def each_case(entry):
            failures = []
            for label, case in cases.items():
                if f"{name}: {label}" not in entry.exempt:
                    try:
                        test(entry, case)
                    except (Exception, pytest.fail.Exception) as failure:
                        failure.add_note(f"In the case '{name}: {label}'")
                        failures.append(failure)
            if failures:
                raise BaseExceptionGroup(entry.label, failures)

        return over_entries(each_case)

    return decorate


def replace_everywhere(monkeypatch, function, other):
    """In each of pyrglm's modules that has imported the function."""
    for name, module in list(sys.modules.items()):
        if name.startswith("pyrglm.") and vars(module).get(function.__name__) is function:
            monkeypatch.setattr(module, function.__name__, other)
