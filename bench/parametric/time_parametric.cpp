// Compares a modal study's parametric model with its full one, at points that neither has seen.
// Usage: time-parametric STUDY ARTIFACT POINTS

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "core/stopwatch.hpp"
#include "fem/models.hpp"
#include "fem/session.hpp"
#include "runtime/artifact.hpp"
#include "runtime/stepper.hpp"

namespace fieldcast {
namespace {

void compare(const Study& study, Stepper& reduced, int checked) {
  RandomStream random(1, "benchmark");
  std::vector<std::vector<double>> points(10'000);
  for (auto& point : points)
    for (const auto& input : study.inputs) point.push_back(input.at(random.uniform()));
  std::vector<Estimate> estimates(reduced.outputs().size());
  int answered = 0;
  const Stopwatch stopwatch;
  for (const auto& point : points)
    answered += reduced.read({}, point, estimates).status == Status::ok ? 1 : 0;
  const double seconds = stopwatch.seconds() / static_cast<double>(points.size());

  const auto full = fem::make_modal_model(study, MPI_COMM_WORLD);
  static_cast<void>(full->solve({nominal_values(study.inputs)}));
  double full_seconds = 0;
  double worst = 0;
  std::vector<double> effectivities;
  for (int i = 0; i < checked; ++i) {
    const Stopwatch solving;
    const auto truth = full->solve({points.at(i)}).outputs;
    full_seconds += solving.seconds() / checked;
    reduced.read({}, points.at(i), estimates);
    for (std::size_t k = 0; k < truth.size(); ++k) {
      const double error = std::abs(estimates[k].mean - truth[k]);
      worst = std::max(worst, error / truth[k]);
      const double rounding = 3e-8 * truth[k];  // The full model's own, in a thin wall.
      effectivities.push_back((estimates[k].sd + rounding) / (error + rounding));
    }
  }
  const auto [least, most] = std::minmax_element(effectivities.begin(), effectivities.end());
  fmt::print("{:.1f} us against {:.3f} s: {:.0f}x, with {} of {} points ok\n", 1e6 * seconds,
             full_seconds, full_seconds / seconds, answered, points.size());
  fmt::print("Error at most {:.1e}; estimates are {:.2g} to {:.2g} times it\n", worst, *least,
             *most);
}

}  // namespace
}  // namespace fieldcast

int main(int argc, char** argv) try {
  using namespace fieldcast;
  if (argc != 4) throw std::invalid_argument("Usage: time-parametric STUDY ARTIFACT POINTS");
  MPI_Init(nullptr, nullptr);
  {
    const fem::Session session(MPI_COMM_WORLD);
    compare(Study(std::filesystem::path(argv[1])), *make_stepper(load_artifact(argv[2])),
            std::stoi(argv[3]));
  }
  return MPI_Finalize();
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
