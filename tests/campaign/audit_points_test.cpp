#include "campaign/designs/audit_points.hpp"

#include <algorithm>
#include <set>

#include "campaign/designs/design.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::campaign {
namespace {

struct AuditedDesign {
  explicit AuditedDesign(const std::string& rest)
      : study(Section::parse(
            "inputs.p.range = [2, 6]\ninputs.q = { range = [1, 100], scale = 'log' }\n" + rest,
            "s.toml")),
        design(read_design(study).value()),
        points(design_points(design, study.inputs)) {
    for (const auto index :
         set_aside_for_audit({study.inputs, design.constraints}, find_breakpoints(study), points))
      audit.push_back(points[index]);
  }

  Study study;
  Design design;
  std::vector<Point> points;
  std::vector<Point> audit;
};

TEST(AuditPoints, ComeOutOfTheBudgetAndReachTheCornersAndThePeak) {
  const AuditedDesign made(
      "design.points = 20\nmodel.load = 'q * interp(p, 3.1, 1, 3.2, 9, 3.3, 1)'");
  EXPECT_EQ(std::set(made.points.begin(), made.points.end()).size(), 20);
  EXPECT_LE(made.audit.size(), 8);
  EXPECT_THAT(made.audit,
              testing::IsSupersetOf({Point{2, 1}, Point{2, 100}, Point{6, 1}, Point{6, 100}}));
  EXPECT_TRUE(std::ranges::any_of(made.audit, [](const Point& point) { return point[0] == 3.2; }));
}

TEST(AuditPoints, StopAtAConstraintOnTheWayToACorner) {
  const AuditedDesign made("design = { points = 20, constraints = 'p * q < 200' }");
  double closest = 0;
  for (const auto& point : made.audit) closest = std::max(closest, point[0] * point[1]);
  EXPECT_LT(closest, 200);
  EXPECT_GT(closest, 199);
}

TEST(AuditPoints, AreNotTakenFromATinyDesign) {
  EXPECT_TRUE(AuditedDesign("design.points = 7").audit.empty());
}

}  // namespace
}  // namespace fieldcast::campaign
