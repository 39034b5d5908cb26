"""Ranks the gaps in a record of `suite.py`, and draws its charts.

Times are those on the processor, which a shared machine disturbs least, if the record is of one thread.
"""

import argparse
import json
import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cases import CASES, Case
from charts import Panel, Row, draw_ratios, rounded
from sides import COMMAND, INTERFACES, PYTHON, RUST

# Less memory than this may be served from what the allocator already holds.
LEAST_BYTES = 8e6


class Result(NamedTuple):
    seconds: float
    peak: int
    error: float | None


# One side's results, by size.
Results = dict[int, Result]
Record = dict[str, dict[str, Results]]


class Comparison(NamedTuple):
    """One side's results over another's, at the sizes that both have, the largest last."""

    case: Case
    side: str
    pairs: list[tuple[Result, Result]]

    @property
    def times(self) -> list[float]:
        return [over.seconds / under.seconds for over, under in self.pairs]

    @property
    def memory(self) -> list[float]:
        over, under = self.pairs[-1]
        return [over.peak / under.peak] if min(over.peak, under.peak) > LEAST_BYTES else []


def load(path: Path) -> Record:
    record: Record = defaultdict(lambda: defaultdict(dict))
    for row in map(json.loads, path.read_text().splitlines()):
        seconds = row["cpu" if row["threads"] == 1 else "wall"]
        record[row["case"]][row["side"]][row["size"]] = Result(seconds, row["peak"], row["error"])
    return record


def compare(record: Record, case: Case, side: str, base: str) -> Iterator[Comparison]:
    over, under = record[case.name][side], record[case.name][base]
    if sizes := sorted(over.keys() & under.keys())[-3:]:
        yield Comparison(case, side, [(over[size], under[size]) for size in sizes])


def beside_peers(record: Record) -> Iterator[Comparison]:
    """The peers are called from Python, so Orrery is too wherever it can be."""
    for case in CASES:
        for peer in case.peers:
            yield from compare(record, case, peer, PYTHON if record[case.name][PYTHON] else RUST)


def growth(record: Record, case: Case) -> list[float]:
    """The library's time at the largest size, over what the size before and the method predict."""
    results = record[case.name][RUST]
    if len(results) < 2:
        return []
    usual, large = sorted(results)[-2:]
    return [results[large].seconds / results[usual].seconds / (large / usual) ** case.power]


def print_gaps(record: Record, count: int) -> None:
    def ranked(title: str, gaps: list[tuple[float, str]]) -> None:
        print(f"\n{title}")
        for gap, name in sorted(gaps, reverse=True)[:count]:
            print(f"{rounded(gap):>7}  {name}")

    peers = [(it, f"{it.case.name}, beside {it.side}") for it in beside_peers(record)]
    ranked("Time over the peer's", [(1 / it.times[-1], name) for it, name in peers])
    ranked("The same at the small size", [(1 / it.times[0], name) for it, name in peers])
    ranked("Memory over the peer's", [(1 / x, name) for it, name in peers for x in it.memory])
    for side in INTERFACES[1:]:
        each = [it for case in CASES for it in compare(record, case, side, RUST)]
        ranked(f"Time over Rust's: {side}", [(it.times[-1], it.case.name) for it in each])
    ranked("Growth over the method's", [(x, it.name) for it in CASES for x in growth(record, it)])
    errors = [(it.pairs[-1], name) for it, name in peers]
    errors_over = [
        (ours.error / it.error, name) for (it, ours), name in errors if it.error and ours.error
    ]
    ranked("Energy error over the peer's", errors_over)


def row(case: Case, ratios: list[list[float]], note: str = "") -> Row:
    group, _, label = case.name.partition("/")
    return Row(group, label, ratios, note)


def draw(record: Record, folder: Path) -> None:
    rows = [
        row(it.case, [it.times, it.memory], it.side.removeprefix("REBOUND "))
        for it in beside_peers(record)
    ]
    speed = Panel("Orrery is this\nmany times as fast", [0.1, 0.3, 1, 3, 10, 30, 100], (0, 1))
    memory = Panel("The peer's memory\nover Orrery's", [0.1, 1, 10], (0, 1))
    draw_ratios(rows, [speed, memory], folder / "beside-peers.svg")

    def over_rust(case: Case, side: str) -> list[float]:
        return [it.times[-1] for it in compare(record, case, side, RUST)]

    rows = [
        row(case, [over_rust(case, PYTHON), over_rust(case, COMMAND), growth(record, case)])
        for case in CASES
        if record[case.name][RUST]
    ]
    bad = (1.5, math.inf)
    panels = [
        Panel("Python over Rust", [0.5, 1, 2, 4], bad),
        Panel("Command over Rust", [0.5, 1, 2, 4, 8], bad),
        Panel("Growth over the method's", [0.25, 0.5, 1, 2, 4], bad),
    ]
    draw_ratios(rows, panels, folder / "interfaces.svg")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("record", type=Path)
    parser.add_argument("--charts", type=Path, help="the folder to draw in")
    parser.add_argument("--worst", type=int, default=10, help="how many gaps of each kind to list")
    options = parser.parse_args()
    record = load(options.record)
    print_gaps(record, options.worst)
    if options.charts:
        draw(record, options.charts)


if __name__ == "__main__":
    main()
