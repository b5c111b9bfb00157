"""The audit's table, and the targets that it is held to."""

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass

from judging import Score
from study import Table

LEAST_COVERAGE = 0.93
GREATEST_MISS = 6
LEAST_OK = 0.85
GREATEST_SHARPNESS = 10


@dataclass(frozen=True)
class Row:
    """The studies of one kind, against one kind of reference."""

    kind: str
    against: str
    studies: list[tuple[Table, Score]]

    def share(self, part: str, whole: str) -> float:
        total = sum(getattr(score, whole) for _, score in self.studies)
        return sum(getattr(score, part) for _, score in self.studies) / total if total else math.nan

    @property
    def coverage(self) -> float:
        return self.share("covered", "compared")

    @property
    def ok(self) -> float:
        return self.share("ok", "asked")

    @property
    def worst(self) -> float:
        return max(score.worst for _, score in self.studies)

    @property
    def sharpness(self) -> float:
        ratios = [ratio for _, score in self.studies for ratio in score.sharpness]
        return statistics.median(ratios) if ratios else math.nan

    def missed_targets(self) -> list[str]:
        met = {
            "coverage": self.coverage >= LEAST_COVERAGE,
            "worst miss": self.worst <= GREATEST_MISS,
            "share ok": self.ok >= LEAST_OK,
            "sharpness": self.sharpness <= GREATEST_SHARPNESS,
        }
        return [name for name, passed in met.items() if not passed]


def rows_of(results: list[Table]) -> list[Row]:
    grouped: dict[tuple[str, str], list[tuple[Table, Score]]] = defaultdict(list)
    for result in results:
        for against, score in result["scores"].items():
            grouped[result["kind"], against].append((result, Score(**score)))
    return [Row(*key, studies) for key, studies in sorted(grouped.items())]


def print_report(results: list[Table], worst_cases: int) -> None:
    rows = rows_of(results)
    print(
        "| Kind | Against | Studies | Unbuilt | Compared | Coverage | Worst miss, sd "
        f"| Over {GREATEST_MISS} sd | Share ok | Sharpness | Blurred | Seconds | Misses |"
    )
    print("|---" * 13 + "|")
    for row in rows:
        own = [result for result in results if result["kind"] == row.kind]
        cells = [
            *(row.kind, row.against, len(row.studies)),
            sum(result["outcome"] != "judged" for result in own),
            sum(score.compared for _, score in row.studies),
            *(f"{row.coverage:.3f}", f"{row.worst:.3g}"),
            sum(score.worst > GREATEST_MISS for _, score in row.studies),
            *(f"{row.ok:.3f}", f"{row.sharpness:.3g}", f"{row.share('blurred', 'compared'):.2f}"),
            f"{statistics.fmean(result['seconds'] for result in own):.1f}",
            ", ".join(row.missed_targets()),
        ]
        print(f"| {' | '.join(map(str, cells))} |")

    for row in rows:
        print(f"\n{row.kind}, against the {row.against}:")
        for result, score in sorted(row.studies, key=lambda each: -each[1].worst)[:worst_cases]:
            print(f"  seed {result['seed']}, {score.worst:.3g} sd ({result['description']})")
            print(f"    {score.worst_case}")
        if unsure := [str(result["seed"]) for result, s in row.studies if 2 * s.ok < s.asked]:
            print(f"  mostly not ok: seeds {' '.join(unsure)}")
    for result in results:
        if result["outcome"] != "judged":
            print("\n{kind} {seed}: {outcome} ({description})\n  {reason}".format(**result))
