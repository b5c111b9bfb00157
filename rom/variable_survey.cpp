#include "rom/variable_survey.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "core/breakpoints.hpp"
#include "core/random.hpp"
#include "surrogate/sobol_sequence.hpp"

namespace fieldcast::rom {
namespace {

using InputPoint = VariableSurvey::Point;

InputPoint sobol_row(std::size_t index, std::size_t dimensions) {
  const auto rows = sobol_points(index + 1, dimensions, 1);
  return {rows.end() - static_cast<std::ptrdiff_t>(dimensions), rows.end()};
}

InputPoint nearest_corner(std::span<const Input> inputs, const double* unit) {
  InputPoint point;
  for (const auto& input : inputs) point.push_back(*unit++ < 0.5 ? input.low : input.high);
  return point;
}

/// The sampled values of a formula, each with the point that gave it.
class FormulaSamples {
 public:
  FormulaSamples(const InputFormula& formula, std::span<const Input> inputs) : formula_(formula) {
    constexpr std::size_t points = 256, bases = 8, cells = 64;
    const auto units = sobol_points(points, inputs.size(), 1);
    const auto inside = [&](std::size_t row) {
      InputPoint point;
      for (const auto& input : inputs)
        point.push_back(input.at(units[row * inputs.size() + point.size()]));
      return point;
    };
    for (std::size_t row = 0; row < points; ++row)
      evaluate_at(nearest_corner(inputs, &units[row * inputs.size()]));
    at_corners = ends();
    evaluate_at(nominal_values(inputs));
    for (std::size_t row = 0; row < points; ++row) evaluate_at(inside(row));

    std::vector<std::pair<std::size_t, double>> moves;
    for (const auto& breakpoint : find_breakpoints({&formula.text(), 1}, inputs)) {
      moves.emplace_back(breakpoint.input, breakpoint.value);
      for (std::size_t row = 0; row < bases; ++row) {
        auto point = inside(row);
        for (std::size_t i = 0; i < point.size(); ++i)
          if (!std::isnan(breakpoint.point[i])) point[i] = breakpoint.point[i];
        evaluate_at(point);
      }
    }
    for (std::size_t i = 0; i < inputs.size(); ++i)
      for (std::size_t cell = 0; formula.uses_input(i) && cell <= cells; ++cell)
        moves.emplace_back(i, inputs[i].at(1.0 * cell / cells));
    for (int round = 0; round < 3; ++round) climb(moves);
  }

  [[nodiscard]] std::pair<double, double> ends() const {
    if (seen.empty()) return {};
    return {seen.begin()->first, seen.rbegin()->first};
  }

  std::map<double, InputPoint> seen;
  std::pair<double, double> at_corners;

 private:
  void evaluate_at(const InputPoint& point) {
    if (const double value = formula_(point.data()); std::isfinite(value))
      seen.try_emplace(value, point);
  }

  /// Improves the minimum and the maximum by coordinate search.
  void climb(std::span<const std::pair<std::size_t, double>> moves) {
    for (const auto& [input, value] : moves) {
      if (seen.empty()) return;
      for (auto point : {seen.begin()->second, seen.rbegin()->second}) {
        point[input] = value;
        evaluate_at(point);
      }
    }
  }

  const InputFormula& formula_;
};

}  // namespace

VariableSurvey::VariableSurvey(std::span<const std::string> formulas, std::span<const Input> inputs)
    : inputs_(inputs.begin(), inputs.end()) {
  std::vector<Input> ranges;
  ranges.reserve(formulas.size());
  for (const auto& text : formulas) ranges.push_back(add_levels(InputFormula(text, inputs)));
  variables_ = Variables(std::move(ranges), inputs);
}

Input VariableSurvey::add_levels(const InputFormula& formula) {
  constexpr int steps = 12;
  const FormulaSamples samples(formula, inputs_);
  const auto [low, high] = samples.ends();
  auto& levels = levels_.emplace_back();
  for (int step = 0; step <= steps; ++step) {
    const auto found = samples.seen.lower_bound(std::lerp(low, high, 1.0 * step / steps));
    Level level;
    for (std::size_t i = 0; i < inputs_.size() && found != samples.seen.end(); ++i)
      if (formula.uses_input(i)) level.emplace_back(i, found->second[i]);
    if (levels.empty() || level != levels.back()) levels.push_back(std::move(level));
  }
  const double margin = 0.05 * (high - low);
  if (low < samples.at_corners.first - margin) peaks_.push_back(levels.front());
  if (high > samples.at_corners.second + margin) peaks_.push_back(levels.back());
  return {.name = formula.text(), .low = low, .high = high};
}

void VariableSurvey::move_to(const Level& level, Point& point) {
  for (const auto& [input, value] : level) point[input] = value;
}

std::vector<double> VariableSurvey::values_at(const Point& point) const {
  std::vector<double> values(variables_.size());
  variables_.evaluate(point.data(), values.data());
  return values;
}

VariableSurvey::Point VariableSurvey::sample(std::size_t index) const {
  auto point = sobol_row(index, inputs_.size());
  for (std::size_t i = 0; i < point.size(); ++i) {
    // Chebyshev spacing keeps a polynomial fit accurate near the ends.
    point[i] =
        std::lerp(inputs_[i].low, inputs_[i].high, (1 - std::cos(std::numbers::pi * point[i])) / 2);
    if (inputs_[i].integer) point[i] = std::round(point[i]);
  }
  RandomStream random(1, "samples", index);
  for (const auto& levels : levels_)
    if (random.uniform() < 0.4) move_to(levels[random.below(levels.size())], point);
  return point;
}

VariableSurvey::Point VariableSurvey::corner(std::size_t index) const {
  auto point = nearest_corner(inputs_, sobol_row(index, inputs_.size()).data());
  RandomStream random(1, "peaks", index);
  for (std::size_t i = 0; i < peaks_.size(); ++i)
    if (i != index && random.uniform() < 0.4) move_to(peaks_[i], point);
  if (index < peaks_.size()) move_to(peaks_[index], point);
  return point;
}

VariableSurvey::Point VariableSurvey::farthest_from(Point point, std::size_t variable) const {
  const auto& range = variables_.ranges()[variable];
  const bool is_high = values_at(point)[variable] > (range.low + range.high) / 2;
  move_to(is_high ? levels_[variable].front() : levels_[variable].back(), point);
  return point;
}

}  // namespace fieldcast::rom
