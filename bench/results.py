"""What one part of a suite found. It is printed as it comes, and kept as JSON for the report."""

import json
import statistics
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from cluster import ROOT

DIRECTORY = ROOT / "build/bench/results"
MB = 1024 * 1024


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def geometric_mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return statistics.geometric_mean(listed) if listed else None


@dataclass
class Timing:
    """Milliseconds for one kind of call."""
    label: str
    ours: float
    round_trip: float
    others: dict[str, float] = field(default_factory=dict)
    cut_short: list[str] = field(default_factory=list)  # others that ran out of time, and took at least that

    @property
    def round_trips(self) -> float:
        return self.ours / self.round_trip

    @property
    def speedup(self) -> float:
        return min(self.others.values()) / self.ours

    def other(self, name: str) -> str:
        return ("> " if name in self.cut_short else "") + number(self.others[name]) if name in self.others else ""


@dataclass
class Target:
    label: str
    value: float
    limit: float
    at_least: bool

    @property
    def met(self) -> bool:
        return self.value >= self.limit if self.at_least else self.value <= self.limit

    def cells(self) -> list[str]:
        return [self.label, f"{'≥' if self.at_least else '≤'} {number(self.limit)}", number(self.value),
                "met" if self.met else "**missed**"]


@dataclass
class Results:
    part: str
    title: str
    conditions: str  # the data, the build and the machine
    timings: list[Timing] = field(default_factory=list)
    figures: dict[str, str] = field(default_factory=dict)
    targets: list[Target] = field(default_factory=list)

    def timing(self, timing: Timing) -> Timing:
        self.timings.append(timing)
        others = "  ".join(f"{name} {timing.other(name)}" for name in timing.others)
        print(f"  {timing.label:46}{timing.ours:9.3f} ms {timing.round_trips:7.1f} trips",
              f"{timing.speedup:8.2f}x  {others}" if others else "", flush=True)
        return timing

    def figure(self, label: str, value: float, unit: str = "") -> None:
        self.figures[label] = f"{number(value)} {unit}".strip()
        print(f"  {label:60}{self.figures[label]}", flush=True)

    def at_least(self, limit: float, label: str, value: float | None) -> None:
        self._target(label, value, limit, at_least=True)

    def at_most(self, limit: float, label: str, value: float | None) -> None:
        self._target(label, value, limit, at_least=False)

    def _target(self, label: str, value: float | None, limit: float, at_least: bool) -> None:
        """A value of None was not measured, as when peers are skipped."""
        if value is not None:
            self.targets.append(Target(label, value, limit, at_least))
            print("  {3}: {0}: {2} (target {1})".format(*self.targets[-1].cells()), flush=True)

    @property
    def path(self) -> Path:
        return DIRECTORY / f"{self.part}.json"

    def save(self) -> None:
        DIRECTORY.mkdir(parents=True, exist_ok=True)
        self.path.write_text(json.dumps(asdict(self), indent=1))

    @staticmethod
    def load(path: Path) -> "Results":
        fields = json.loads(path.read_text())
        return Results(**fields | {"timings": [Timing(**timing) for timing in fields["timings"]],
                                   "targets": [Target(**target) for target in fields["targets"]]})
