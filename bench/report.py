"""Writes the saved results to docs/reference/benchmark-results.md."""

import sys
from collections.abc import Iterable, Sequence

from cluster import ROOT
from parts import PARTS
from results import DIRECTORY, Results

PAGE = ROOT / "docs/reference/benchmark-results.md"
INTRODUCTION = """# Benchmark results

`make bench-report` writes this page from the results that `make bench` saved. [Performance](performance.md)
explains them.

Measured with {}.

A time for a call is a mean, in microseconds of the backend's processor time, with the wall time in parentheses. The
lead is the best other entrant's time divided by ours, so above 1 the extension is faster. Leads of several kinds are
combined by their geometric mean. An empty cell means that the entrant cannot answer, or was far behind the best.
Where the extension is timed in several states, the first is the baseline, and the last column is the worst of the
others divided by it.
"""


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [header, ["---"] * len(header), *rows])


def timings_table(results: Results) -> str:
    timings = results.timings
    names = list(dict.fromkeys(name for timing in timings for name in timing.costs))
    return table(["Microseconds", "Calls", *names, results.ratio_name], (
        [timing.label, f"{timing.calls:,}", *(str(timing.costs.get(name, "")) for name in names),
         str(timing.ratio(results.from_baseline) or "")] for timing in timings))


def section(results: Results, usual_conditions: str) -> str:
    blocks = [f"## {results.title}\n", f"`make bench T={results.part}`"
              + (f", with {results.conditions}." if results.conditions != usual_conditions else "") + "\n"]
    if results.targets:
        blocks.append(table(["Measure", "Figure", "Target"], (
            [label, figure, results.targets.get(label, "")] for label, figure in results.figures.items())))
    elif results.figures:
        blocks.append(table(["Measure", "Figure"], results.figures.items()))
    if results.timings:
        blocks.append(timings_table(results))
    return "\n".join(blocks)


def main() -> None:
    saved = {part: Results.load(path) for part in PARTS if (path := DIRECTORY / f"{part}.json").exists()}
    if not saved:
        sys.exit(f'There are no results in {DIRECTORY}: run "make bench" first.')
    usual = next(iter(saved.values())).conditions
    PAGE.parent.mkdir(exist_ok=True)
    PAGE.write_text("\n".join([INTRODUCTION.format(usual), *(section(results, usual) for results in saved.values())]))
    print(f"Wrote {len(saved)} of {len(PARTS)} parts to {PAGE.relative_to(ROOT)}.",
          *(f"{part}: no results" for part in PARTS if part not in saved),
          *(line for results in saved.values() for line in results.missed), sep="\n")


if __name__ == "__main__":
    main()
