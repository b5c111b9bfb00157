#include "runtime/fields.hpp"

#include "core/error.hpp"
#include "runtime/artifact.hpp"
#include "runtime/stepper.hpp"
#include "tests/runtime/allocations.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {
namespace {

Artifact stored_model(const std::string& name) {
  return load_artifact(source_path("tests/runtime/stored") / (name + ".fcast"));
}

/// A rod with k = 50, held at 20 C at x = 0, and with a flux into its other end.
TEST(StoredFields, OfASurrogateAreExactOnARodAndAllocateNothing) {
  const auto reader = make_field_reader(stored_model("format1-fields"));
  std::vector<double> positions(reader->size_of(0)), mean(reader->size_of(1)), sd(mean);
  const std::array point{2500.0, 0.95};
  const auto before = allocation_count();
  reader->read_field(0, {}, point, positions, {});
  EXPECT_EQ(reader->read_field(1, {}, point, mean, sd).status, Status::ok);
  EXPECT_EQ(allocation_count(), before);
  for (std::size_t node = 0; node < mean.size(); ++node) {
    EXPECT_NEAR(positions[3 * node], 0.95 * reader->grid().points[3 * node], 1e-4);
    EXPECT_NEAR(mean[node], 20 + 50 * positions[3 * node], 0.05);
  }
  EXPECT_THROW(reader->read_field(0, {}, point, mean, {}), std::invalid_argument);
}

/// The oven on a very coarse mesh. The expected core is the full model's on that mesh.
TEST(StoredFields, OfASteppingModelFollowAPassageAndAllocateNothing) {
  const auto artifact = stored_model("format1-stepping");
  const auto stepper = make_stepper(artifact);
  const auto reader = make_field_reader(artifact);
  std::vector state(stepper->initial_state().begin(), stepper->initial_state().end());
  const auto inputs = nominal_values(stepper->inputs());
  std::vector<Estimate> estimates(stepper->outputs().size());
  std::vector<double> mean(reader->size_of(0)), sd(mean);
  const auto before = allocation_count();
  stepper->step(state, inputs, 512.5);
  stepper->read(state, inputs, estimates);
  EXPECT_EQ(reader->read_field(0, state, inputs, mean, sd).status, Status::ok);
  EXPECT_EQ(allocation_count(), before);
  EXPECT_NEAR(estimates[0].mean, 1211.7, 2);
  EXPECT_THAT(mean, testing::Contains(testing::DoubleNear(estimates[0].mean, 0.01)));
}

TEST(StoredFields, WithAnArrayCutShortAreDamaged) {
  const auto sound = stored_model("format1-fields");
  for (const auto* name : {"fields/1/mean", "fields/1/modes", "fields/1/residual", "grid/points"}) {
    auto changed = sound;
    changed.arrays.at(name).values.pop_back();
    EXPECT_THAT(error_of([&] { static_cast<void>(make_field_reader(changed)); }),
                HasSubstr("damaged"));
  }
  EXPECT_THAT(error_of([] { static_cast<void>(make_field_reader(stored_model("format1-exact"))); }),
              HasSubstr("holds no fields"));
}

}  // namespace
}  // namespace fieldcast::test
