#pragma once

#include <fmt/ranges.h>

#include <cmath>
#include <functional>

#include "core/random.hpp"
#include "surrogate/fit.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {

using Point = std::vector<double>;
using Formula = std::function<double(const Point&)>;

/// Runs at random points of the unit box.
inline TrainingData sample(const Formula& formula, int inputs, int runs, std::uint64_t seed = 1) {
  TrainingData data{.outputs = {{"y"}}};
  for (int k = 0; k < inputs; ++k) data.inputs.push_back({fmt::format("x{}", k)});
  RandomStream random(seed, "runs");
  for (int i = 0; i < runs; ++i) {
    Point point(inputs);
    for (auto& value : point) value = random.uniform();
    data.runs.push_back({point, {formula(point)}});
  }
  return data;
}

/// How a fit does at fresh points.
struct Trial {
  Trial(const Fit& fit, const Formula& formula) {
    constexpr int count = 1000;
    Predictor predictor(fit.artifact);
    for (const auto& run : sample(formula, std::ssize(predictor.inputs()), count, 99).runs) {
      Estimate estimate;
      const auto status = predictor.predict(run.inputs, {&estimate, 1}).status;
      refused += status == Status::refused ? 1.0 / count : 0;
      if (status == Status::refused) continue;
      rmse += std::pow(estimate.mean - run.outputs[0], 2) / count;
      coverage += run.outputs[0] >= estimate.low && run.outputs[0] <= estimate.high;
    }
    rmse = std::sqrt(rmse);
    coverage /= count;
  }

  double rmse = 0;
  double coverage = 0;
  double refused = 0;
};

inline double gentle(const Point& x) { return std::sin(3 * x[0]) + x[1] * x[1] * (1 + x[0]); }

inline std::string notes_of(const Fit& fit) {
  return fmt::format("{}", fmt::join(fit.notes, "\n"));
}

}  // namespace fieldcast::test
