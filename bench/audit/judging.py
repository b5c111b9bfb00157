"""Holds answers against references, and sums up how true their stated errors were."""

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass, field

from references import Reference, References
from study import Point

REACH = 1.959964  # Of a 95% interval, in standard deviations.
INSTANCE = "__"  # Parts an output's name from the number of its instant or node.


@dataclass(frozen=True)
class Answer:
    status: str
    mean: float = math.nan
    sd: float = math.nan
    low: float = math.nan
    high: float = math.nan
    model_sd: float = math.nan  # The part of `sd` that is against the full model.

    @staticmethod
    def normal(status: str, mean: float, sd: float) -> "Answer":
        return Answer(status, mean, sd, mean - REACH * sd, mean + REACH * sd, sd)


Answers = list[dict[str, Answer]]  # For each point, by output.


@dataclass
class Score:
    """Of one study's answers against one kind of reference. All but `asked` count `ok` ones."""

    asked: int = 0
    ok: int = 0
    compared: int = 0
    covered: int = 0
    blurred: int = 0  # Those whose reference is itself less sure than the answer claims to be.
    worst: float = 0  # The greatest miss, in standard deviations.
    worst_case: str = ""
    sharpness: list[float] = field(default_factory=list)  # For each output.


def judge(points: list[Point], answers: Answers, references: References) -> Score:
    """A reference's own error widens the interval, so that the answer is not blamed for it."""
    score = Score()
    statuses = [answer.status for each in answers for answer in each.values()]
    score.asked, score.ok = len(statuses), statuses.count("ok")
    by_output: dict[str, list[tuple[Answer, Reference]]] = defaultdict(list)
    for point, given, known in zip(points, answers, references, strict=False):
        for name, answer in given.items():
            if answer.status != "ok" or name not in known:
                continue
            truth = known[name]
            by_output[name.partition(INSTANCE)[0]].append((answer, truth))
            error = truth.value - answer.mean
            side = answer.high - answer.mean if error > 0 else answer.mean - answer.low
            score.compared += 1
            score.covered += abs(error) <= math.hypot(side, REACH * truth.sd)
            score.blurred += truth.sd > answer.sd
            miss = abs(error) / max(math.hypot(answer.sd, truth.sd), math.ulp(truth.value))
            if miss > score.worst:
                place = " ".join(f"{key}={value:.6g}" for key, value in point.items())
                score.worst = miss
                score.worst_case = (
                    f"{name} = {answer.mean:.6g}, sd {answer.sd:.2g}, "
                    f"for {truth.value:.6g}, sd {truth.sd:.2g}, at {place}"
                )
    for pairs in by_output.values():
        squares = [(one.mean - truth.value) ** 2 + truth.sd**2 for one, truth in pairs]
        half_width = statistics.median((one.high - one.low) / 2 for one, _ in pairs)
        if (rms := math.sqrt(statistics.fmean(squares))) > 0:
            score.sharpness.append(half_width / rms)
    return score


def model_parts(answers: Answers) -> Answers:
    return [
        {name: Answer.normal(one.status, one.mean, one.model_sd) for name, one in each.items()}
        for each in answers
    ]
