"""The outcomes of a run, as a table and as a list of what was said."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from validation.benchmark.tables import markdown_line
from validation.differential.outcomes import Outcome, Verdict

Outcomes = Mapping[tuple[str, int], Outcome]  # by model and seed

_SEEDS_SHOWN = 8


def table(outcomes: Outcomes, rivals: Sequence[str]) -> str:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (model, _), outcome in outcomes.items():
        counts[f"`{model}`"].update(["problems", outcome.verdict, f"as {outcome.confirmed_by}"])
    counts["all"] = sum(counts.values(), Counter())
    titles = ["problems", *Verdict, *(f"as {rival}" for rival in rivals)]
    lines = [markdown_line("model", *titles), "|---|" + "---:|" * len(titles)]
    for model, count in counts.items():
        lines.append(markdown_line(model, *(f"{count[title]:,}" for title in titles)))
    return "\n".join(lines)


def messages(outcomes: Outcomes, verdict: Verdict) -> Iterator[str]:
    """One line for each model and message, whatever numbers it holds."""
    seeds = defaultdict(list)
    for (model, seed), outcome in outcomes.items():
        if outcome.verdict == verdict:
            last_line = outcome.detail.splitlines()[-1]
            seeds[model, re.sub(r"\d+(\.\d+)?(e[-+]\d+)?", "#", last_line)].append(seed)
    for (model, message), found in seeds.items():
        yield f"{verdict}: {model}, {len(found)} seeds, from {found[:_SEEDS_SHOWN]}: {message}"
