#include <cmath>
#include <thread>

#include "core/random.hpp"
#include "runtime/artifact.hpp"
#include "runtime/c/fieldcast.h"
#include "runtime/stepper.hpp"
#include "tests/runtime/allocations.hpp"
#include "tests/runtime/stored.hpp"

namespace fieldcast::test {
namespace {

class CApi : public StoredTest {
 protected:
  ~CApi() override { fieldcast_close(model); }

  std::vector<double> random_point() {
    std::vector<double> point;
    for (const auto& input : native->inputs())
      point.push_back(std::isfinite(input.high - input.low) && input.high < 1e100 && !input.integer
                          ? input.at(random.uniform())
                          : input.nominal);
    return point;
  }

  RandomStream random{1, "c"};
  std::unique_ptr<Stepper> native = make_stepper(load_artifact(file));
  fieldcast_model* model = fieldcast_open(file.c_str(), nullptr);
  std::size_t outputs = fieldcast_output_count(model);
  std::vector<fieldcast_estimate> estimates{outputs};
};

TEST_P(CApi, StepsExactlyAsTheLibraryDoesAndAllocatesNothing) {
  ASSERT_NE(model, nullptr) << fieldcast_error();
  ASSERT_EQ(outputs, native->outputs().size());
  EXPECT_EQ(fieldcast_outputs(model)[0].name, native->outputs()[0].name);
  const double* initial = fieldcast_initial_state(model);
  std::vector state(initial, initial + fieldcast_state_size(model));
  auto native_state = state;
  std::vector<Estimate> expected(outputs);
  for (int step = 1; step <= 10; ++step) {
    const auto point = random_point();
    const double seconds = 0.01 * step;
    const auto before = allocation_count();
    fieldcast_step(model, state.data(), point.data(), seconds);
    const auto status = fieldcast_read(model, state.data(), point.data(), estimates.data());
    EXPECT_EQ(allocation_count(), before);

    native->step(native_state, point, seconds);
    EXPECT_EQ(status, static_cast<int>(native->read(native_state, point, expected).status));
    EXPECT_EQ(state, native_state);
    for (std::size_t i = 0; i < outputs; ++i)
      EXPECT_THAT(estimates[i].high, testing::NanSensitiveDoubleEq(expected[i].high));
  }
}

TEST_P(CApi, GivesThePartsOfEachDeviation) {
  const auto point = nominal_values(native->inputs());
  std::vector<fieldcast_parts> parts(3 * outputs);
  fieldcast_status status{};
  fieldcast_predict_parts(model, point.data(), estimates.data(), &parts[0]);
  fieldcast_predict_many_parts(model, 1, point.data(), estimates.data(), &parts[outputs], &status,
                               1);
  fieldcast_read_parts(model, fieldcast_initial_state(model), point.data(), estimates.data(),
                       &parts[2 * outputs]);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    EXPECT_THAT(parts[i].model, testing::NanSensitiveDoubleEq(estimates[i % outputs].sd));
    EXPECT_TRUE(std::isnan(parts[i].mesh));  // These artifacts are of the first format.
  }
}

TEST_P(CApi, RefusesWithAReason) {
  auto point = nominal_values(native->inputs());
  point.at(0) = std::nan("");
  EXPECT_EQ(fieldcast_predict(model, point.data(), estimates.data()), FIELDCAST_REFUSED);
  EXPECT_TRUE(std::isnan(estimates[0].mean));
  EXPECT_THAT(fieldcast_reason(model), HasSubstr(fieldcast_inputs(model)[0].name));
}

TEST_P(CApi, GivesTheSameToThreadsThatShareAHandleOrCopyItAndInABatch) {
  constexpr std::size_t count = 200;
  std::vector<double> points;
  for (std::size_t i = 0; i < count; ++i)
    for (const double value : random_point()) points.push_back(value);
  std::vector<fieldcast_estimate> batch(count * outputs);
  std::vector<fieldcast_status> statuses(count);
  ASSERT_NE(fieldcast_predict_many(model, count, points.data(), batch.data(), statuses.data(), 2),
            FIELDCAST_ERROR);

  const auto compare = [&](bool copies) {
    auto* own = copies ? fieldcast_copy(model) : model;
    auto alone = estimates;
    for (std::size_t i = 0; i < count; ++i) {
      EXPECT_EQ(fieldcast_predict(own, &points[i * points.size() / count], alone.data()),
                statuses[i]);
      EXPECT_THAT(alone[0].high, testing::NanSensitiveDoubleEq(batch[i * outputs].high));
    }
    if (copies) fieldcast_close(own);
  };
  std::vector<std::jthread> threads;
  for (const bool copies : {false, false, false, true}) threads.emplace_back(compare, copies);
}

TEST_P(CApi, TurnsEveryBadCallIntoAnError) {
  EXPECT_EQ(fieldcast_open("no/such.fcast", nullptr), nullptr);
  EXPECT_THAT(fieldcast_error(), HasSubstr("no/such.fcast"));
  EXPECT_EQ(fieldcast_open(nullptr, nullptr), nullptr);
  EXPECT_EQ(fieldcast_copy(nullptr), nullptr);
  const auto point = random_point();
  EXPECT_EQ(fieldcast_predict(nullptr, point.data(), estimates.data()), FIELDCAST_ERROR);
  EXPECT_EQ(fieldcast_predict(model, point.data(), nullptr), FIELDCAST_ERROR);
  std::vector<double> state(fieldcast_state_size(model));
  EXPECT_EQ(fieldcast_step(model, state.data(), point.data(), -1), FIELDCAST_ERROR);
  EXPECT_THAT(fieldcast_error(), HasSubstr("-1 s"));
}

INSTANTIATE_TEST_SUITE_P(Stored, CApi, testing::ValuesIn(stored_artifacts()));

}  // namespace
}  // namespace fieldcast::test
