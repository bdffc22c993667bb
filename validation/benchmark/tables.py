"""The benchmark's results as Markdown."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean

import reference_r
from validation.benchmark.group_race import ADELIE
from validation.benchmark.memory import MemoryUse
from validation.benchmark.race import Race, Timing

_PEER_TITLES = {"adelie": "adelie", "sklearn": "scikit-learn"}


def race_header(peers: Sequence[str]) -> str:
    names = [_PEER_TITLES[peer] for peer in peers]
    return _header(
        "problem", "pyrglm", "R", *names, "against R", *["against the best peer"] * bool(peers)
    )


def race_line(race: Race, peers: Sequence[str]) -> str:
    timings = (race.native, race.r, *(race.peers.get(peer) for peer in peers))
    against_peers = ""
    if race.fastest_peer:
        against_peers = "> " * (race.fastest_peer.kkt is None) + f"{race.against_peers:.1f}x"
    ratios = [f"{race.against_r:.1f}x", *[against_peers] * bool(peers)]
    return markdown_line(race.row.name, *map(_cell, timings), *ratios)


def group_header(peers: Sequence[str]) -> str:
    rivals = ["R", *[*ADELIE.values()] * bool(peers)]
    return _header("problem", "pyrglm", *rivals, *(f"against {rival}" for rival in rivals))


def group_line(race: Race, peers: Sequence[str]) -> str:
    rivals = [race.r, *[*map(race.peers.get, ADELIE.values())] * bool(peers)]
    ratios = (
        "> " * (each.kkt is None) + f"{each.seconds / race.native.seconds:.1f}x" if each else ""
        for each in rivals
    )
    return markdown_line(race.row.name, *map(_cell, (race.native, *rivals)), *ratios)


def graph_header(peers: Sequence[str]) -> str:
    return _header("problem", "pyrglm", "glasso", *peers, "against glasso", "against the best peer")


def graph_line(race: Race, peers: Sequence[str]) -> str:
    in_r, against_r = (_cell(race.r), f"{race.against_r:.1f}x") if race.r else ("", "")
    cells = [_cell(race.native), in_r, *(_cell(race.peers[peer]) for peer in peers), against_r]
    return markdown_line(race.row.name, *cells, f"{race.against_peers:.1f}x" if peers else "")


def against_graph_rivals(races: Sequence[Race]) -> dict[str, list[float]]:
    return {
        "the faster of glassoFast and huge": [race.against_peers for race in races if race.peers],
        "glasso": [race.against_r for race in races if race.r],
        "glasso, from p = 400": [race.against_r for race in races if race.r and race.row.p >= 400],
    }


def by_rival(races: Sequence[Race]) -> dict[str, list[float]]:
    return {
        "R, every row": [race.against_r for race in races],
        "R, without the exception": [race.against_r for race in races if not race.row.exception],
        "the best peer, every row": [race.against_peers for race in races if race.against_peers],
    }


def by_model(races: Sequence[Race]) -> dict[str, list[float]]:
    ratios = against_r(races)
    for race in races:
        ratios.setdefault(f"R, {race.row.model.group}", []).append(race.against_r)
    return ratios


def against_r(races: Sequence[Race]) -> dict[str, list[float]]:
    return {"R, every row": [race.against_r for race in races]}


def against_adelie(races: Sequence[Race]) -> dict[str, list[float]]:
    ratios = against_r(races)
    for peer in ADELIE.values():
        entered = [race for race in races if peer in race.peers]
        ratios[peer] = [race.peers[peer].seconds / race.native.seconds for race in entered]
    return ratios


def summary(ratios: dict[str, list[float]]) -> str:
    lines = (
        markdown_line(name, *(f"{figure(values):.1f}x" for figure in (geometric_mean, min, max)))
        for name, values in ratios.items()
        if values
    )
    return markdown_table(("pyrglm's speed against", "geometric mean", "lowest", "highest"), lines)


def start_up_table(seconds: dict[str, float]) -> str:
    lines = (markdown_line(name, f"{value:.2f}") for name, value in seconds.items())
    return markdown_table(("new process, gaussian 100 x 20", "seconds"), lines)


def memory_table(uses: Sequence[MemoryUse]) -> str:
    lines = (
        markdown_line(name, f"{x / 1e6:.0f}", f"{extra / 1e6:.0f}", f"{extra / x:.0%}")
        for name, x, extra in uses
    )
    return markdown_table(("problem", "x (MB)", "peak on top of x (MB)", "share of x"), lines)


def machine(r_package: str) -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = ", ".join([*models[:1], platform.machine()])
    packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "scikit-learn"))
    return (
        f"Measured on a machine of {os.cpu_count()} cores ({processor})"
        f" with Python {platform.python_version()}, {packages}, R {reference_r.r_version()} and"
        f" {r_package} {reference_r.package_version(r_package)}."
    )


def rewrite(page: Path, name: str, content: str) -> None:
    """Replace what lies between `<!-- name -->` and the next `<!-- end -->`."""
    text = page.read_text()
    start = text.index(f"<!-- {name} -->\n") + len(f"<!-- {name} -->\n")
    page.write_text(f"{text[:start]}\n{content}\n\n{text[text.index('<!-- end -->', start) :]}")


def _cell(timing: Timing | None) -> str:
    if timing is None:
        return "no solver"
    time = milliseconds(timing.seconds)
    return f"> {time}" if timing.kkt is None else f"{time} ({timing.kkt:.0e})"


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:.3g}" if seconds < 0.1 else f"{1000 * seconds:.0f}"


def markdown_line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _header(*titles: str) -> str:
    return markdown_line(*titles) + "\n" + markdown_line("---", *["---:"] * (len(titles) - 1))


def markdown_table(titles: Sequence[str], lines: Iterable[str]) -> str:
    return "\n".join([_header(*titles), *lines])
