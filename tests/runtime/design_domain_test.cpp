#include "runtime/validity/design_domain.hpp"

#include <cmath>

#include "runtime/artifact.hpp"
#include "runtime/evaluator.hpp"
#include "runtime/fields.hpp"
#include "tests/runtime/allocations.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {
namespace {

/// A stored model, as if its study had these inputs and this constraint.
Artifact constrained(const std::string& name, const std::vector<Input>& inputs,
                     const std::string& constraint) {
  auto artifact = load_artifact(source_path("tests/runtime/stored") / name);
  record_design_domain(artifact, inputs, std::vector{Constraint(constraint, inputs, {})});
  return artifact;
}

TEST(DesignDomain, IsRefusedOutsideAndChangesNothingInside) {
  Evaluator plain(load_artifact(source_path("tests/runtime/stored/format1-parametric.fcast")));
  Evaluator guarded(constrained("format1-parametric.fcast", {{.name = "m", .integer = true}, {"E"}},
                                "E / m > 5e9"));
  std::vector<Estimate> expected(plain.model().outputs().size()), estimates(expected.size());
  const auto reason_at = [&](double modulus, double mass) {
    return guarded.model().reason(guarded.predict(std::array{modulus, mass}, estimates));
  };
  ASSERT_EQ(plain.predict(std::array{150e9, 20.0}, expected).status, Status::ok);
  EXPECT_EQ(reason_at(150e9, 20), "");
  EXPECT_EQ(estimates[0].mean, expected[0].mean);
  EXPECT_EQ(reason_at(150e9, 40), "the inputs break the constraint E / m > 5e9");
  EXPECT_TRUE(std::isnan(estimates[0].mean));
  EXPECT_EQ(reason_at(150e9, 20.5), "input m is 20.5, not a whole number");
  EXPECT_THAT(reason_at(150e9, 60), HasSubstr("outside its range"));
  EXPECT_THAT(reason_at(NAN, 20), HasSubstr("not a number"));
}

TEST(DesignDomain, GuardsStepsAndFieldsWithTheFixedInputsAtTheirNominalValues) {
  const auto artifact =
      constrained("format1-stepping.fcast", {{"power1"}, {.name = "coils", .nominal = 2}},
                  "power1 < 4e5 * coils");
  const auto model = make_stepper(artifact)->copy();
  const auto reader = make_field_reader(artifact);
  const std::vector start(model->initial_state().begin(), model->initial_state().end());
  auto state = start;
  std::vector<double> field(reader->size_of(0));
  const auto inside = nominal_values(model->inputs());
  auto outside = inside;
  outside[1] = 8.2e5;

  const auto allocations = allocation_count();
  const auto stepped = model->step(state, outside, 0.01);
  const auto drawn = reader->read_field(0, state, outside, field, {});
  EXPECT_EQ(allocation_count(), allocations);
  EXPECT_EQ(stepped.status, Status::refused);
  EXPECT_EQ(state, start);
  EXPECT_THAT(reader->reason(drawn), HasSubstr("power1 < 4e5 * coils"));
  EXPECT_TRUE(std::isnan(field[0]));

  EXPECT_EQ(model->step(state, inside, 0.01).status, Status::ok);
  EXPECT_NE(reader->read_field(0, state, inside, field, {}).status, Status::refused);
}

}  // namespace
}  // namespace fieldcast::test
