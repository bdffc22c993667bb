"""The judgement that the tests pass on a call from `validation.differential`."""

from validation.differential.outcomes import Verdict, attempt

# What random options and tiny shapes can rightly be refused for.
_REFUSALS = ("nothing to relax", "nothing to fit", "above pmax", "outside the range of this family")


def assert_optimal(call):
    verdict, detail, _ = attempt(call)
    is_excused = verdict == Verdict.REFUSED and any(words in detail for words in _REFUSALS)
    assert verdict == Verdict.OPTIMAL or is_excused, f"{call}\n{verdict}: {detail}"
