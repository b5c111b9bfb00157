// Times each way of calling the runtime, at random points of an artifact's box.

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/random.hpp"
#include "core/stopwatch.hpp"
#include "runtime/artifact.hpp"
#include "runtime/predictor.hpp"

namespace {

using namespace fieldcast;

constexpr std::size_t point_count = 10'000;

template <typename Work>
void report(std::string_view name, const Work& work) {
  double best = std::numeric_limits<double>::infinity();
  for (int repeat = 0; repeat < 3; ++repeat) {
    const Stopwatch watch;
    work();
    best = std::min(best, watch.seconds());
  }
  fmt::print("  {}: {:.2f} us\n", name, 1e6 * best / point_count);
}

void time_calls(Predictor& predictor) {
  const auto inputs = predictor.inputs().size(), outputs = predictor.outputs().size();
  RandomStream random(1, "points");
  std::vector<double> points, means(point_count * outputs), slopes(inputs * outputs);
  for (std::size_t i = 0; i < point_count; ++i)
    for (const auto& input : predictor.inputs()) points.push_back(input.at(random.uniform()));
  std::vector<Estimate> estimates(point_count * outputs);
  std::vector<Verdict> verdicts(point_count);

  const auto one_by_one = [&](std::string_view name, const auto& call) {
    report(name, [&] {
      for (std::size_t i = 0; i < point_count; ++i) call(std::span(&points[i * inputs], inputs));
    });
  };
  one_by_one("guarded prediction with spread", [&](auto point) {
    predictor.predict(point, {estimates.data(), outputs});
  });
  one_by_one("mean", [&](auto point) { predictor.mean(point, {means.data(), outputs}); });
  one_by_one("gradient", [&](auto point) { predictor.gradient(point, slopes); });
  report("in a batch", [&] { predictor.predict(points, estimates, verdicts, 1); });
  report("in a batch on all cores", [&] { predictor.predict(points, estimates, verdicts); });
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: time-predictions ARTIFACT");
  Predictor predictor(load_artifact(argv[1]));
  time_calls(predictor);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
