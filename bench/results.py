"""What one part of a suite found. It is printed as it comes, and kept as JSON for the report."""

import json
import statistics
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from clients import Sample
from cluster import ROOT

DIRECTORY = ROOT / "build/bench/results"
MB = 1024 * 1024


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:.3g}"


@dataclass
class Cost:
    """Microseconds for a call. These are means, since a median would hide the reads that follow a commit."""
    cpu: float
    wall: float

    def __str__(self) -> str:
        return f"{number(self.cpu)} ({number(self.wall)})"

    @staticmethod
    def of(sample: Sample) -> "Cost":
        return Cost(1e6 * sample.cpu_seconds / len(sample.seconds), 1e6 * statistics.fmean(sample.seconds))


@dataclass
class Timing:
    """One kind of call. The first entrant is the one that is judged, or else the baseline of the others."""
    label: str
    calls: int
    costs: dict[str, Cost]

    def ratio(self, from_baseline: bool = False) -> Cost | None:
        """The best other entrant's time over the first's: its lead. From a baseline, the worst other's."""
        (first, *others), pick = self.costs.values(), max if from_baseline else min
        if not others:
            return None
        return Cost(pick(cost.cpu for cost in others) / first.cpu, pick(cost.wall for cost in others) / first.wall)


def leads(timings: Iterable[Timing], label_start: str = "") -> list[float]:
    return [lead.cpu for timing in timings if (lead := timing.ratio()) and timing.label.startswith(label_start)]


@dataclass
class Results:
    part: str
    title: str
    conditions: str  # the scale, the build and the machine
    from_baseline: bool = False  # the entrants are the extension in several states
    timings: list[Timing] = field(default_factory=list)
    figures: dict[str, str] = field(default_factory=dict)
    targets: dict[str, str] = field(default_factory=dict)  # by the label of the figure
    missed: list[str] = field(default_factory=list)  # only for the console

    @property
    def ratio_name(self) -> str:
        return "Over baseline" if self.from_baseline else "Lead"

    def timing(self, timing: Timing) -> Timing:
        if not self.timings:
            print(f"  {'µs of backend CPU (and of wall time)':42} calls  {self.ratio_name}")
        self.timings.append(timing)
        print(f"  {timing.label:42}{timing.calls:6}  {str(timing.ratio(self.from_baseline) or ''):16}",
              *(f"{name} {str(cost):16}" for name, cost in timing.costs.items()), flush=True)
        return timing

    def figure(self, label: str, value: float, unit: str = "", least: float = 0, most: float = 0) -> None:
        """A figure, which may have a target."""
        self.figures[label] = f"{number(value)} {unit}".strip()
        verdict = ""
        if least or most:
            met = value >= least if least else value <= most
            verdict = f"{'met' if met else 'MISSED'}: {'≥' if least else '≤'} {number(least or most)}"
            self.targets[label] = verdict
            if not met:
                self.missed.append(f"{self.part}: {label}: {self.figures[label]} ({verdict})")
        print(f"  {label:76} {self.figures[label]:14} {verdict}", flush=True)

    def lead(self, label: str, values: list[float], least: float = 0) -> None:
        """The geometric mean of some leads. There are none if peers or kinds were left out."""
        if values:
            self.figure(f"lead, {label}", statistics.geometric_mean(values), least=least)

    def least_lead(self, timings: Iterable[Timing], least: float = 0) -> None:
        self.lead("worst kind", sorted(leads(timings))[:1], least)

    def worst_over_baseline(self, most: float) -> None:
        if ratios := [ratio.cpu for timing in self.timings if (ratio := timing.ratio(from_baseline=True))]:
            self.figure("time over that of the baseline, worst kind", max(ratios), most=most)

    @property
    def path(self) -> Path:
        return DIRECTORY / f"{self.part}.json"

    def save(self) -> None:
        DIRECTORY.mkdir(parents=True, exist_ok=True)
        self.path.write_text(json.dumps(asdict(self), indent=1))

    @staticmethod
    def load(path: Path) -> "Results":
        fields = json.loads(path.read_text())
        return Results(**fields | {"timings": [
            Timing(**timing | {"costs": {name: Cost(**cost) for name, cost in timing["costs"].items()}})
            for timing in fields["timings"]]})
