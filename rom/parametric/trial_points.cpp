#include "rom/parametric/trial_points.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"

namespace fieldcast::rom {

std::vector<double> TrialPoints::next() {
  RandomStream stream(0, "trial points", drawn_);
  const auto draw = [&](double share_at_ends) {
    std::vector<double> point;
    for (const auto& input : model_.inputs) {
      const double fraction = stream.uniform();
      point.push_back(input.at(stream.uniform() < share_at_ends ? std::round(fraction) : fraction));
    }
    for (const auto input : model_.load_inputs) point[input] = model_.inputs[input].nominal;
    return point;
  };
  if (drawn_++ % 2 == 1) return draw(0);
  auto point = draw(1);
  for (int tries = 0; tries < 8 && !corners_.insert(point).second; ++tries) point = draw(0.5);
  return point;
}

std::vector<std::vector<double>> TrialPoints::on_breakpoints(std::size_t most) {
  std::vector<std::vector<double>> points;
  for (const auto& breakpoint : breakpoints_) {
    if (points.size() == most) break;
    auto& point = points.emplace_back(next());
    for (std::size_t i = 0; i < point.size(); ++i)
      if (!std::isnan(breakpoint.point[i]) && std::ranges::count(model_.load_inputs, i) == 0)
        point[i] = breakpoint.point[i];
  }
  return points;
}

}  // namespace fieldcast::rom
