"""What a benchmark reports, and how it takes its times."""

import math
import statistics
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    work: str
    value: float
    unit: str
    detail: str = ""
    at_least: float = -math.inf
    at_most: float = math.inf

    @property
    def met(self):
        return self.at_least <= self.value <= self.at_most

    def __str__(self):
        bounds = [("at least", self.at_least), ("at most", self.at_most)]
        target = "".join(f"; target {words} {bound:g}" for words, bound in bounds if math.isfinite(bound))
        verdict = ("met" if self.met else "MISSED") if target else ""
        value = f"{self.value:.0f}" if self.value >= 100 else f"{self.value:.3g}"
        return f"{verdict:<7}{self.work}: {value} {self.unit}{target}" + (f" ({self.detail})" if self.detail else "")


def as_fast(work, ours, theirs, **target):
    """From two lists of seconds."""
    return Figure(work, _ratio(theirs, ours), "times as fast", f"{spread(ours)} against {spread(theirs)}", **target)


def as_long(work, ours, theirs, **target):
    return Figure(work, _ratio(ours, theirs), "times as long", f"{spread(ours)} against {spread(theirs)}", **target)


def spread(times):
    """The median, and the range."""
    scale, unit = (1, "s") if statistics.median(times) >= 1 else (1000, "ms")
    middle, least, most = (f"{scale * each:.3g}" for each in (statistics.median(times), min(times), max(times)))
    return f"{middle} {unit} [{least} to {most}]" if len(times) > 1 else f"{middle} {unit}"


def seconds(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def _ratio(these, those):
    return statistics.median(these) / statistics.median(those)
