"""audit_test.py PROGRAM: the audit judges rightly, and a slice of it meets its targets."""

import statistics
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench/audit"))

import report
from judging import Answer, judge
from kinds import KINDS
from references import Reference
from run import audit


class Judging(unittest.TestCase):
    def test_only_ok_answers_are_held_to_their_intervals(self) -> None:
        given = [("ok", 10.1), ("ok", 10.7), ("uncertain", 99.0)]
        answers = [{"y": Answer.normal(status, mean, 0.1)} for status, mean in given]
        score = judge([{}] * 3, answers, [{"y": Reference(10)}] * 3)
        self.assertEqual((score.asked, score.ok, score.compared, score.covered), (3, 2, 2, 1))
        self.assertAlmostEqual(score.worst, 7)
        self.assertAlmostEqual(score.sharpness[0], 0.196 / 0.5, places=3)

    def test_a_lopsided_interval_is_judged_by_the_side_of_the_truth(self) -> None:
        answers = [{"y": Answer("ok", mean=2, sd=1, low=1, high=5)}] * 2
        score = judge([{}] * 2, answers, [{"y": Reference(4.5)}, {"y": Reference(0.5)}])
        self.assertEqual(score.covered, 1)


class Slice(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.results = [audit(PROGRAM, kind, seed) for kind in KINDS for seed in (1, 2)]
        report.print_report(cls.results, worst_cases=1)
        # Two studies are too few to hold each kind to the shares, so its rows count together.
        cls.rows = [row for row in report.rows_of(cls.results) if row.ok > 0]

    def test_enough_answers_are_ok(self) -> None:
        self.assertGreaterEqual(statistics.fmean(row.ok for row in self.rows), report.LEAST_OK)

    def test_ok_answers_are_true_and_sharp(self) -> None:
        self.assertEqual([each for each in self.results if each["outcome"] != "judged"], [])
        rows = self.rows
        self.assertEqual({row.kind for row in rows}, set(KINDS))
        self.assertLessEqual(max(row.worst for row in rows), report.GREATEST_MISS)
        self.assertGreaterEqual(statistics.fmean(r.coverage for r in rows), report.LEAST_COVERAGE)
        sharpness = statistics.median(row.sharpness for row in rows)
        self.assertLessEqual(sharpness, report.GREATEST_SHARPNESS)


if __name__ == "__main__":
    PROGRAM = Path(sys.argv.pop(1))
    unittest.main()
