// time-stepping ARTIFACT: the nanoseconds that a step of 20 ms and a reading of every output take
// together, through the Stepper interface, with new inputs at each step.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/stopwatch.hpp"
#include "runtime/artifact.hpp"
#include "runtime/stepper.hpp"

int main(int argc, char** argv) {
  using namespace fieldcast;
  if (argc != 2) return 2;
  constexpr int period = 4000;
  constexpr int steps = 500 * period;
  const auto model = make_stepper(load_artifact(argv[1]));
  const auto width = model->inputs().size();
  std::vector<double> history(period * width);
  for (std::size_t i = 0; i < history.size(); ++i)
    history[i] =
        model->inputs()[i % width].at(0.5 + 0.4 * std::sin(0.00785 * static_cast<double>(i)));

  std::vector state(model->initial_state().begin(), model->initial_state().end());
  std::vector<Estimate> estimates(model->outputs().size());
  std::vector<double> times(5);
  for (double& time : times) {
    const Stopwatch stopwatch;
    for (int step = 0; step < steps; ++step) {
      const auto inputs = std::span(history).subspan(step % period * width, width);
      model->step(state, inputs, 0.02);
      if (model->read(state, inputs, estimates).status == Status::refused) return 1;
    }
    time = stopwatch.seconds();
  }
  std::sort(times.begin(), times.end());
  fmt::print("{:.1f}\n", 1e9 * times[2] / steps);
}
