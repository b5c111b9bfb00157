#include <algorithm>
#include <nlohmann/json.hpp>
#include <numbers>
#include <numeric>

#include "core/random.hpp"
#include "tests/support/support.hpp"
#include "updating/modes/mode_update.hpp"
#include "updating/modes/pairing.hpp"

namespace fieldcast::updating {
namespace {

using test::HasSubstr;
using testing::Contains;
using testing::ElementsAre;

constexpr int string_sensors = 9;

Vector sine_shape(int waves) {
  return Vector::LinSpaced(string_sensors, 0.1, 0.9).unaryExpr([&](double x) {
    return std::sin(waves * std::numbers::pi * x);
  });
}

/// Modes with the shapes of a string, and frequencies that are given functions of the inputs.
class FormulaModes final : public ModalSource {
 public:
  using Formula = std::function<std::vector<double>(const Inputs&)>;
  explicit FormulaModes(Formula formula) : formula_(std::move(formula)) {}

  ModelModes modes(const Inputs& inputs) override {
    const auto frequencies = formula_(inputs);
    std::vector<int> order(frequencies.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(),
              [&](int a, int b) { return frequencies[a] < frequencies[b]; });
    ModelModes modes{Vector(order.size()), {}, Matrix(string_sensors, order.size())};
    for (int j = 0; const int mode : order) {
      modes.frequencies[j] = frequencies[mode];
      modes.shapes.col(j++) = sine_shape(mode + 1);
    }
    return modes;
  }
  std::vector<Nearby> nearby(const Inputs& /*inputs*/, std::span<const Inputs> others) override {
    std::vector<Nearby> all(others.size());
    for (std::size_t i = 0; i < all.size(); ++i) all[i].modes = modes(others[i]);
    return all;
  }
  void confirm(const Inputs& /*inputs*/, int /*count*/, double /*tolerance*/) override {}
  void extend(int /*count*/) override {}
  std::optional<Vector> mesh_differences(const Inputs& /*inputs*/, int /*level*/) override {
    return coarser;
  }
  [[nodiscard]] std::int64_t unknowns() const override { return coarser ? 1000 : 0; }
  [[nodiscard]] bool cheap() const override { return true; }

  std::optional<Vector> coarser;

 private:
  Formula formula_;
};

MeasuredMode measured_mode(double frequency, const Vector& shape = {}) {
  return {.frequency = frequency, .sd = 0.002 * frequency, .shape = {shape.begin(), shape.end()}};
}

Json updated(FormulaModes& source, const std::vector<MeasuredMode>& modes, int inputs = 2,
             const Input& first = {"a", 0.5, 2, 1}) {
  std::vector<Input> all{first, {"b", 0.5, 2, 1}};
  all.resize(inputs);
  Options options;
  options.samples = 1000;
  return update_from_modes(source, Parameters(all, options), {"modes.csv", {}, modes}, options,
                           [](const std::string&) {});
}

std::vector<int> model_modes_in(const Json& record) {
  std::vector<int> modes;
  for (const auto& pair : record["pairs"]) modes.push_back(pair["model_mode"]);
  return modes;
}

double found(const Json& record, const char* name, const char* key = "value") {
  return record["parameters"][name][key];
}

/// The odd modes depend mostly on the first input, and the even ones on the second.
std::vector<double> two_families(const ModalSource::Inputs& x) {
  std::vector<double> frequencies{10, 13, 31, 44, 70, 95, 140, 200};
  for (std::size_t j = 0; j < frequencies.size(); ++j)
    frequencies[j] *= std::pow(x[j % 2], 0.45) * std::pow(x[1 - j % 2], 0.05);
  return frequencies;
}

TEST(Assignment, IsAsCheapAsTheBestPermutation) {
  RandomStream random(1, "assignment");
  for (int trial = 0; trial < 200; ++trial) {
    Matrix costs(1 + random.below(5), 5);
    for (double& cost : costs.reshaped()) cost = std::round(3 * random.normal());
    const auto total = [&](const std::vector<int>& columns) {
      double sum = 0;
      for (int row = 0; row < costs.rows(); ++row) sum += costs(row, columns[row]);
      return sum;
    };
    std::vector<int> columns{0, 1, 2, 3, 4};
    double least = total(columns);
    while (std::next_permutation(columns.begin(), columns.end()))
      least = std::min(least, total(columns));
    const auto chosen = cheapest_assignment(costs);
    EXPECT_EQ(total(chosen), least);
    EXPECT_EQ(std::set(chosen.begin(), chosen.end()).size(), chosen.size());
  }
}

TEST(Pairing, TakesAnyMixtureOfAnEqualPair) {
  FormulaModes source([](auto&) { return std::vector{5.0, 5.001, 9.0}; });
  const auto model = source.modes({});
  const std::vector modes{measured_mode(4.98, sine_shape(1) + sine_shape(2)),
                          measured_mode(5.03, sine_shape(1) - sine_shape(2))};
  const std::vector<Target> targets{{modes[0], {}}, {modes[1], {}}};
  const Matrix macs = assurance(targets, model);
  EXPECT_GT(macs.leftCols(2).minCoeff(), 0.9999);
  EXPECT_LT(macs.col(2).maxCoeff(), 1e-9);
  EXPECT_THAT(pair_modes(targets, model, macs, {0.01, 0.8}).modes, ElementsAre(0, 1));
}

TEST(Pairing, PrefersTheNearFrequencyWhereTheSensorsCannotTellShapesApart) {
  // At nine even sensors, nineteen half-waves look like one.
  ModelModes model{Eigen::Vector2d(11, 300), {}, Matrix(string_sensors, 2)};
  model.shapes << sine_shape(1) + 0.2 * sine_shape(2), sine_shape(19);
  const auto mode = measured_mode(10, sine_shape(1));
  const std::vector<Target> targets{{mode, {}}};
  const Matrix macs = assurance(targets, model);
  ASSERT_GT(macs(0, 1), macs(0, 0));
  EXPECT_THAT(pair_modes(targets, model, macs, {}).modes, ElementsAre(0));
}

TEST(ModeUpdate, FollowsShapesAcrossACrossing) {
  FormulaModes source(two_families);
  const auto truth = source.modes({1.8, 0.6});
  std::vector<MeasuredMode> modes;
  for (const int j : {0, 1, 2, 3})
    modes.push_back(measured_mode(truth.frequencies[j], truth.shapes.col(j)));
  const auto record = updated(source, modes);
  EXPECT_NEAR(found(record, "a"), 1.8, 1e-4);
  EXPECT_NEAR(found(record, "b"), 0.6, 1e-4);
  EXPECT_EQ(record["pairs"][0]["before"], 13.0) << "the lowest mode was the second";
}

TEST(ModeUpdate, CopesWithMissedAndSpuriousModesWithOrWithoutShapes) {
  FormulaModes source(two_families);
  RandomStream random(2, "modes");
  for (int trial = 0; trial < 20; ++trial) {
    const std::vector inputs{0.7 + 0.3 * random.uniform(), 0.9 + 0.4 * random.uniform()};
    const auto truth = source.modes(inputs);
    const auto missed = static_cast<int>(random.below(7));
    const auto spurious_after = static_cast<int>(random.below(4));
    const bool shapes = trial % 2 == 0;
    std::vector<MeasuredMode> modes;
    std::vector<int> expected;
    for (int j = 0; j < 7; ++j) {
      if (j != missed) {
        modes.push_back(measured_mode(truth.frequencies[j] * (1 + 0.002 * random.normal()),
                                      shapes ? Vector(truth.shapes.col(j)) : Vector()));
        expected.push_back(j + 1);
      }
      if (j == spurious_after)
        modes.push_back(measured_mode(std::sqrt(truth.frequencies[j] * truth.frequencies[j + 1]),
                                      shapes ? sine_shape(9) : Vector()));
    }
    const auto record = updated(source, modes);
    EXPECT_EQ(model_modes_in(record), expected) << trial;
    EXPECT_EQ(record["unpaired"].size(), 1U) << trial;
    EXPECT_NEAR(found(record, "a"), inputs[0], 0.02) << trial;
  }
}

TEST(ModeUpdate, FindsAValueAtTheFarEndOfAWideRange) {
  FormulaModes source([](auto& x) {
    const double speed = std::sqrt(x[0] - 0.495);
    return std::vector{10 * speed, 24 * speed, 62 * speed, 145 * speed, 174 * speed};
  });
  const auto truth = source.modes({0.51});
  std::vector<MeasuredMode> modes;
  for (const int j : {0, 1, 2}) modes.push_back(measured_mode(truth.frequencies[j]));
  const auto record = updated(source, modes, 1);
  EXPECT_THAT(model_modes_in(record), ElementsAre(1, 2, 3));
  EXPECT_NEAR(found(record, "a"), 0.51, 1e-3);
}

TEST(ModeUpdate, PairsRightlyInAVeryWideRangeWhicheverModeWasMissed) {
  FormulaModes source([](auto& x) {
    std::vector<double> frequencies{10, 24, 62, 145, 174, 290, 340, 520};
    for (double& frequency : frequencies) frequency *= std::sqrt(x[0]);
    return frequencies;
  });
  for (const double high : {30.0, 1e3, 1e4})
    for (int missed = 1; missed <= 4; ++missed) {
      std::vector<MeasuredMode> modes;
      std::vector<int> expected;
      for (int rank = 1; rank <= 5; ++rank) {
        if (rank == missed) continue;
        modes.push_back(measured_mode(source.modes({1}).frequencies[rank - 1]));
        expected.push_back(rank);
      }
      SCOPED_TRACE(fmt::format("up to {}, without mode {}", high, missed));
      Json record;
      EXPECT_NO_THROW(record = updated(source, modes, 1, {"a", 0.01, high, high / 2}));
      if (record.is_null()) continue;
      EXPECT_EQ(model_modes_in(record), expected);
      EXPECT_NEAR(found(record, "a"), 1, 2e-3);
    }
}

TEST(ModeUpdate, PredictsAModeOfNoWeightWithoutFittingIt) {
  FormulaModes source(two_families);
  const auto truth = source.modes({1.2, 1.1});
  std::vector<MeasuredMode> modes;
  for (const int j : {0, 1, 2, 3}) modes.push_back(measured_mode(truth.frequencies[j]));
  modes[2].frequency *= 1.03;
  modes[2].weight = 0;
  const auto record = updated(source, modes);
  EXPECT_NEAR(found(record, "a"), 1.2, 1e-4);
  EXPECT_NEAR(record["fit"]["mean_error_held_out"], 0.03 / 1.03, 1e-4);
}

TEST(ModeUpdate, SaysThatModulusAndDensityCannotBeSeparated) {
  FormulaModes source([](auto& x) {
    const double speed = std::sqrt(x[0] / x[1]);
    return std::vector{speed, 3 * speed, 5 * speed, 7 * speed};
  });
  const auto record = updated(source, {measured_mode(1.1), measured_mode(3.3)});
  EXPECT_NEAR(found(record, "a") / found(record, "b"), 1.21, 1e-4);
  EXPECT_GT(record["correlations"]["a"]["b"], 0.99);
  EXPECT_THAT(record["identifiability"], ElementsAre(HasSubstr("cannot separate a and b")));
  // The ridge a = 1.21 b widens as b grows, so b has the density 2b / (1.653² - 0.5²).
  EXPECT_NEAR(found(record, "b", "mean"), 1.179, 0.04);
  EXPECT_NEAR(found(record, "b", "sd"), 0.317, 0.03);
}

TEST(ModeUpdate, DoesNotTangleAParameterWithOneThatHardlyCounts) {
  FormulaModes source([](auto& x) {
    const double speed = std::sqrt(x[0]) * std::pow(x[1], 0.001);
    return std::vector{speed, 3 * speed, 5 * speed, 7 * speed};
  });
  EXPECT_THAT(updated(source, {measured_mode(1.1), measured_mode(3.3)})["identifiability"],
              ElementsAre(HasSubstr("cannot identify b")));
}

TEST(ModeUpdate, AllowsForTheMeshsErrorAsABiasThatMoreModesCannotAverageOut) {
  FormulaModes source([](auto& x) { return two_families({x[0], x[0]}); });
  const auto truth = source.modes({1});
  std::vector<MeasuredMode> modes;
  for (const double frequency : truth.frequencies) modes.push_back(measured_mode(frequency));
  EXPECT_NEAR(found(updated(source, modes, 1), "a", "sd"), 0.004 / std::sqrt(8), 1.5e-4);
  source.coarser = Vector::Constant(8, -0.01);
  const auto record = updated(source, modes, 1);
  EXPECT_NEAR(found(record, "a", "sd"), 2 * std::sqrt(1e-4 + (4e-6 + 25e-6) / 8), 2e-3);
  EXPECT_NEAR(found(record, "a"), 1, 1e-6);
}

TEST(ModeUpdate, TurnsToAFinerMeshWhereTheCoarserIsSofter) {
  FormulaModes source([](auto& x) { return two_families({x[0], x[0]}); });
  const auto truth = source.modes({1});
  std::vector<MeasuredMode> modes;
  for (const double frequency : truth.frequencies) modes.push_back(measured_mode(frequency));
  source.coarser = Vector::Constant(8, 0.01);  // The finer mesh's too, whose change counts twice.
  EXPECT_NEAR(found(updated(source, modes, 1), "a", "sd"), 2 * std::sqrt(4e-4 + (4e-6 + 1e-4) / 8),
              4e-3);
}

TEST(ModeUpdate, WarnsOfASecondSolution) {
  FormulaModes source([](auto& x) {
    const double factor = 1 + std::pow(x[0] - 1.2, 2);
    return std::vector{factor, 3 * factor, 7 * factor};
  });
  EXPECT_THAT(updated(source, {measured_mode(1.25), measured_mode(3.75)}, 1)["warnings"],
              Contains(HasSubstr("a = 1.7")));
}

TEST(ModeUpdate, RefusesModesThatCannotBeTheModels) {
  FormulaModes source(two_families);
  EXPECT_THAT(test::error_of([&] {
                updated(source, {measured_mode(1e4), measured_mode(1.3e4)});
              }),
              HasSubstr("Check the units"));
}

}  // namespace
}  // namespace fieldcast::updating
