#include "fem/solid/dynamics/break_times.hpp"
#include <set>

namespace fieldcast::fem {

namespace {

constexpr int history_samples = 1 << 19;

/// Halves the run of samples from `first` to `last` until straight lines follow `history`.
void split(const Eigen::ArrayXd& history, int first, int last, double allowed,
           std::set<int>& breaks) {
  const auto line = Eigen::ArrayXd::LinSpaced(last - first + 1, history[first], history[last]);
  if (last - first < 2 || (history.segment(first, line.size()) - line).abs().sum() <= allowed)
    return;
  const int middle = (first + last) / 2;
  breaks.insert(middle);
  split(history, first, middle, allowed, breaks);
  split(history, middle, last, allowed, breaks);
}

}  // namespace

std::vector<double> break_times(const Solid& solid, double duration) {
  std::set<int> breaks;
  const auto follow = [&](const Expression& expression, const Point& point) {
    if (!expression.uses_any("t")) return;
    Eigen::ArrayXd history(history_samples + 1);
    for (int i = 0; i <= history_samples; ++i)
      history[i] = expression(solid.inputs, locals_at(point, duration * i / history_samples));
    const double allowed =
        1e-5 * (history - history.mean()).abs().sum() + 1e-12 * history.abs().sum();
    split(history, 0, history_samples, allowed, breaks);
  };
  const auto follow_each = [&](const std::optional<VectorExpression>& vector) {
    for (int i = 0; vector && i < 3; ++i) follow(vector->components()[i], Point::Zero());
  };
  follow_each(solid.structure.gravity);
  for (const auto& load : solid.structure.loads) {
    const Cells cells = load.cells(solid.mesh, solid.inputs);
    follow_each(load.force);
    follow_each(load.moment);
    if (!load.pressure) continue;
    for (const auto& place :
         spread_over(cells, solid.mesh.points, load.pressure->uses_any("xyz") ? 8 : 1))
      follow(*load.pressure, place);
  }
  std::vector<double> times;
  times.reserve(breaks.size());
  for (const int sample : breaks) times.push_back(duration * sample / history_samples);
  return times;
}

}  // namespace fieldcast::fem
