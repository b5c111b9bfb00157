#include "surrogate/field_fit.hpp"

#include <cmath>

#include "core/random.hpp"
#include "runtime/fields.hpp"
#include "surrogate/pod.hpp"
#include "surrogate/sobol_sequence.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {
namespace {

/// Snapshot j is the sum of 2^-k cosine(k, j) cosine(k, i), so the singular values are 2^-k.
TEST(StreamedPod, FindsAKnownDecompositionWithoutHoldingTheSnapshots) {
  constexpr int size = 300, count = 2000, rank = 40, wanted = 10;
  const auto cosine = [](int k, int i, int n) {
    return std::sqrt(2.0 / n) * std::cos(M_PI * (k + 1) * (i + 0.5) / n);
  };
  StreamedPod pod(size, wanted);
  for (int j = 0; j < count; ++j) {
    std::vector<double> snapshot(size);
    for (int k = 0; k < rank; ++k)
      for (int i = 0; i < size; ++i)
        snapshot[i] += std::ldexp(cosine(k, j, count), -k) * cosine(k, i, size);
    pod.add(snapshot);
    ASSERT_LE(pod.held(), 4 * wanted);
  }
  const auto basis = pod.basis();
  ASSERT_EQ(basis.strengths.size(), wanted);
  EXPECT_NEAR(basis.energy, 4.0 / 3, 1e-9);
  for (int k = 0; k < wanted; ++k) {
    EXPECT_NEAR(std::ldexp(basis.strengths[k], k), 1, 1e-4);
    double overlap = 0;
    for (int i = 0; i < size; ++i) overlap += basis.modes[k * size + i] * cosine(k, i, size);
    EXPECT_NEAR(std::abs(overlap), 1, 1e-4);
  }
}

/// A field of two inputs on a line of nodes.
struct LineField {
  static constexpr int nodes = 101;
  using Formula = std::function<double(double x, double a, double b)>;

  LineField(Formula given, std::size_t runs, const FieldOptions& options)
      : formula(std::move(given)) {
    Grid grid;
    for (int i = 0; i < nodes; ++i) grid.points.insert(grid.points.end(), {i / 100.0, 0, 0});
    TrainingData data{{{"a"}, {"b"}}, {{"sum"}}};
    const auto units = sobol_points(runs, 2, 1);
    for (std::size_t i = 0; i < 2 * runs; i += 2)
      data.runs.push_back({{units[i], units[i + 1]}, {units[i] + units[i + 1]}});
    const FitOptions quick{.kernel = kernel_names()[0], .trend = "linear", .warp = false};
    fit = fit_surrogate(data, quick);
    const auto source = [&](std::size_t run) {
      return std::vector<Field>{{"position", 3, grid.points}, {"u", 1, at(data.runs[run].inputs)}};
    };
    fit_fields(fit, data, source, grid, options, quick);
    const Scratch scratch;
    save_artifact(fit.artifact, scratch.path() / "a.fcast");
    reader = make_field_reader(load_artifact(scratch.path() / "a.fcast"));
  }

  [[nodiscard]] std::vector<double> at(const std::vector<double>& point) const {
    std::vector<double> values(nodes);
    for (int i = 0; i < nodes; ++i) values[i] = formula(i / 100.0, point[0], point[1]);
    return values;
  }

  Formula formula;
  Fit fit;
  std::unique_ptr<FieldReader> reader;
  std::vector<double> mean = std::vector<double>(nodes), sd = mean;
};

TEST(FieldSurrogate, KnowsItsErrorAndSpreadOnAMovingFront) {
  LineField line(
      [](double x, double a, double b) { return (1 + b) * std::tanh(12 * (x - 0.3 - 0.4 * a)); },
      50, {.modes = 6});
  RandomStream random(2, "fresh");
  double squares = 0, inside = 0;
  constexpr int fresh = 200;
  for (int trial = 0; trial < fresh; ++trial) {
    const std::vector point{random.uniform(), random.uniform()};
    ASSERT_NE(line.reader->read_field(0, {}, point, line.mean, line.sd).status, Status::refused);
    const auto exact = line.at(point);
    for (int i = 0; i < line.nodes; ++i) {
      squares += std::pow(line.mean[i] - exact[i], 2);
      inside += std::abs(line.mean[i] - exact[i]) < 1.96 * line.sd[i] ? 1 : 0;
    }
  }
  const double rmse = std::sqrt(squares / (fresh * line.nodes));
  const double stated = line.fit.artifact.manifest.json()["fields"][0]["accuracy"]["rmse"];
  EXPECT_LT(rmse, 0.02);
  EXPECT_GT(stated, rmse / 2);
  EXPECT_LT(stated, rmse * 3);
  EXPECT_GT(inside / (fresh * line.nodes), 0.88);
}

/// How many points of a grid over the inputs, edges and corners included, are ok.
int count_ok_and_expect_them_true(LineField line) {
  int ok = 0;
  for (int a = 0; a <= 20; ++a) {
    for (const double b : {0.0, 0.5, 1.0}) {
      const std::vector point{a / 20.0, b};
      if (line.reader->read_field(0, {}, point, line.mean, line.sd).status != Status::ok) continue;
      ++ok;
      const auto exact = line.at(point);
      double worst = 0;
      for (int i = 0; i < line.nodes; ++i)
        worst = std::max(worst, std::abs(line.mean[i] - exact[i]) / line.sd[i]);
      EXPECT_LT(worst, 6) << point[0] << " " << b;
    }
  }
  return ok;
}

TEST(FieldSurrogate, HoldsAtTheWorstNodeOfASpotThatMovesOrIsNotOk) {
  const auto spot = [](double x, double a, double b) {
    return (0.2 + b) * std::exp(-std::pow((x - a) / 0.1, 2));
  };
  count_ok_and_expect_them_true(LineField(spot, 30, {}));
  EXPECT_GT(count_ok_and_expect_them_true(LineField(spot, 80, {})), 50);
}

TEST(FieldSurrogate, IsUncertainWhereItsRunsAreTooFewToFollowASpot) {
  LineField line([](double x, double a, double) { return std::exp(-std::pow((x - a) / 0.02, 2)); },
                 12, {});
  const auto verdict = line.reader->read_field(0, {}, std::vector{1.0, 0.5}, line.mean, line.sd);
  EXPECT_EQ(verdict.status, Status::uncertain);
  EXPECT_THAT(line.reader->reason(verdict), HasSubstr("of the field u"));
}

TEST(FieldSurrogate, GivesTheModesThatThereAreAndSaysSo) {
  LineField line([](double x, double a, double b) { return 300 + a * x + b * x * x; }, 12,
                 {.modes = 50});
  EXPECT_EQ(line.fit.artifact.manifest.json()["fields"][0]["modes"], 2);
  EXPECT_THAT(line.fit.notes,
              testing::Contains("u: 50 modes were asked for, but the runs hold only 2."));
  line.reader->read_field(0, {}, std::vector{0.3, 0.6}, line.mean, line.sd);
  EXPECT_THAT(line.mean, testing::Pointwise(testing::DoubleNear(1e-5), line.at({0.3, 0.6})));
  EXPECT_THAT(line.sd, testing::Each(testing::Lt(1e-3)));
}

TEST(FieldSurrogate, OfAFieldThatNeverVariesIsThatField) {
  LineField line([](double x, double, double) { return 0.1 + x; }, 6, {.modes = 3});
  line.reader->read_field(0, {}, std::vector{0.5, 0.5}, line.mean, line.sd);
  EXPECT_THAT(line.mean, testing::Pointwise(testing::DoubleNear(1e-12), line.at({0, 0})));
  EXPECT_THAT(line.sd, testing::Each(testing::Lt(1e-12)));

  const auto verdict = line.reader->read_field(0, {}, std::vector{0.5, 2.0}, line.mean, line.sd);
  EXPECT_THAT(line.reader->reason(verdict), HasSubstr("input b is 2, outside"));
  EXPECT_TRUE(std::isnan(line.mean[0]) && std::isnan(line.sd.back()));
}

TEST(FieldSurrogate, NamesTheFieldsThatThereAre) {
  EXPECT_THAT(error_of([] {
                LineField([](double, double a, double) { return a; }, 6, {.names = {"stress"}});
              }),
              AllOf(HasSubstr("no field 'stress'"), HasSubstr("position")));
}

}  // namespace
}  // namespace fieldcast::test
