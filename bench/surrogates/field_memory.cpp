// The peak memory of fitting a field surrogate, as its snapshots grow in number.
//
//   bench_field_memory

#include <fmt/format.h>
#include <sys/resource.h>

#include <cmath>

#include "core/stopwatch.hpp"
#include "surrogate/field_fit.hpp"
#include "surrogate/sobol_sequence.hpp"

int main() {
  using namespace fieldcast;
  constexpr std::size_t nodes = 100'000, modes = 10;
  const Grid grid{std::vector<double>(3 * nodes)};
  const FitOptions quick{.type = "polynomial", .degree = 4, .threads = 1};
  for (const std::size_t runs : {50, 200, 800}) {
    TrainingData data{{{"place"}, {"height"}}, {{"sum"}}};
    const auto units = sobol_points(runs, 2, 1);
    for (std::size_t i = 0; i < 2 * runs; i += 2)
      data.runs.push_back({{units[i], units[i + 1]}, {units[i] + units[i + 1]}});
    const auto moving_front = [&](std::size_t run) {
      const auto& inputs = data.runs[run].inputs;
      std::vector<Field> fields{{"front", 1, std::vector<double>(nodes)}};
      for (std::size_t i = 0; i < nodes; ++i) {
        const double distance = 10 * (static_cast<double>(i) / nodes - inputs[0]);
        fields[0].values[i] = (1 + inputs[1]) * distance / (1 + std::abs(distance));
      }
      return fields;
    };
    const Stopwatch stopwatch;
    auto fit = fit_surrogate(data, quick);
    fit_fields(fit, data, moving_front, grid, {.modes = modes}, quick);
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print(
        "{} snapshots of {} MB in all, a basis of {} MB: {} MB at the peak so far, {:.1f} s\n",
        runs, runs * nodes * 8 / 1'000'000, modes * nodes * 8 / 1'000'000, usage.ru_maxrss / 1000,
        stopwatch.seconds());
  }
}
