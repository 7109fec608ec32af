"""Writes the saved results into the marked part of docs/performance.md, and draws its chart."""

import math
import sys
from collections.abc import Iterable, Sequence
from html import escape

from cluster import ROOT
from parts import PARTS
from results import DIRECTORY, Results, Timing, number

PAGE = ROOT / "docs/performance.md"
CHART = PAGE.with_suffix(".svg")
BEGIN, END = "<!-- BEGIN make bench-report -->\n", "<!-- END make bench-report -->\n"
COLORS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [header, ["---"] * len(header), *rows])


def others_in(timings: list[Timing]) -> list[str]:
    return list(dict.fromkeys(name for timing in timings for name in timing.others))


def timings_table(timings: list[Timing]) -> str:
    others = others_in(timings)
    return table(["Milliseconds", "tagging", "in round trips", *others, "best other ÷ tagging"], (
        [timing.label, number(timing.ours), number(timing.round_trips), *map(timing.other, others),
         number(timing.speedup) if timing.others else ""] for timing in timings))


def section(results: Results, usual_conditions: str) -> str:
    blocks = [f"### {results.title}\n", f"`make bench T={results.part}`"
              + (f": {results.conditions}." if results.conditions != usual_conditions else "") + "\n"]
    if results.figures:
        blocks.append(table(["Measure", "Figure"], results.figures.items()))
    if len(results.timings) > 15 and not results.part.startswith("search."):
        blocks.append(f"<details><summary>Each kind</summary>\n\n{timings_table(results.timings)}\n</details>\n")
    elif results.timings:
        blocks.append(timings_table(results.timings))
    return "\n".join(blocks)


def chart(timings: list[Timing]) -> str:
    """A row for each kind, and a dot for each contestant on a logarithmic scale. A hollow dot is a lower bound."""
    names, left, width, top, row_height = ["tagging", *others_in(timings)], 240, 560, 60, 18
    times = [ms for timing in timings for ms in (timing.ours, *timing.others.values())]
    low, high = math.floor(math.log10(min(times))), math.floor(math.log10(max(times))) + 1
    bottom = top + row_height * len(timings)

    def x_of(ms: float) -> float:
        return round(left + width * (math.log10(ms) - low) / (high - low), 1)

    def text(x: float, y: float, anchor: str, words: str) -> str:
        return f'<text x="{x}" y="{y + 4}" text-anchor="{anchor}">{escape(words)}</text>'

    def dot(x: float, y: float, name: str, hollow: bool = False) -> str:
        color = COLORS[names.index(name)]
        return f'<circle cx="{x}" cy="{y}" r="4" stroke="{color}" fill="{"white" if hollow else color}"/>'

    shapes = ['<rect width="100%" height="100%" fill="white"/>']
    for place, name in enumerate(names):
        shapes += [dot(left + 100 * place, 16, name), text(left + 100 * place + 10, 16, "start", name)]
    for ms in (10.0**power for power in range(low, high + 1)):
        shapes += [f'<path d="M{x_of(ms)} {top - 10}V{bottom}" stroke="#ccc"/>',
                   text(x_of(ms), top - 20, "middle", f"{ms:g} ms")]
    for row, timing in enumerate(timings):
        y = top + row_height * row
        shapes += [text(left - 10, y, "end", timing.label), f'<path d="M{left} {y}h{width}" stroke="#eee"/>',
                   *(dot(x_of(ms), y, name, name in timing.cut_short) for name, ms in timing.others.items()),
                   dot(x_of(timing.ours), y, "tagging")]
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + width + 40}" height="{bottom + 10}" '
                      'font-family="sans-serif" font-size="12">', *shapes, "</svg>\n"])


def main() -> None:
    saved = [Results.load(path) for part in PARTS if (path := DIRECTORY / f"{part}.json").exists()]
    if not saved:
        sys.exit(f'There are no results in {DIRECTORY}: run "make bench" first.')
    targets = [[f"`{results.part}`", *target.cells()] for results in saved for target in results.targets]
    met = sum(target.met for results in saved for target in results.targets)
    blocks = [f"Measured on {saved[0].conditions}.\n"]
    if saved[0].part.startswith("search."):
        CHART.write_text(chart(saved[0].timings))
        blocks.append(f"![Milliseconds for each kind of search, beside the peers]({CHART.name})\n")
    blocks += [f"### Targets\n\n{met} of {len(targets)} are met.\n",
               table(["Part", "Measure", "Target", "Figure", "Result"], targets),
               *(section(results, saved[0].conditions) for results in saved if results.timings or results.figures)]

    page = PAGE.read_text()
    PAGE.write_text(page[:page.index(BEGIN)] + "\n".join([BEGIN, *blocks, ""]) + page[page.index(END):])
    print(f"Wrote {len(saved)} of {len(PARTS)} parts to {PAGE.relative_to(ROOT)}; {met} of {len(targets)} targets met.")


if __name__ == "__main__":
    main()
