#include "runtime/validity/domain.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "runtime/validity/input_formula.hpp"

namespace fieldcast {
namespace {

double on_own_scale(const Input& input, double value) {
  return input.logarithmic ? std::log(value) : value;
}

}  // namespace

Box::Box(std::vector<Input> inputs, std::vector<Input> features, const Place& place)
    : inputs_(std::move(inputs)), features_(std::move(features)) {
  formulas_.reserve(features_.size());
  for (const auto& feature : features_)
    formulas_.push_back(std::make_shared<InputFormula>(feature.name, inputs_, place));
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const auto& input = inputs_[i];
    const double origin = on_own_scale(input, input.low);
    if (input.high > input.low)
      axes_.push_back({i, origin, on_own_scale(input, input.high) - origin});
  }
}

Verdict Box::check(const double* point) const {
  // The end of a range must survive rounding in the caller's arithmetic.
  constexpr double rounding = 1e-14;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const auto& input = inputs_[i];
    if (point[i] >= input.low - rounding * std::abs(input.low) &&
        point[i] <= input.high + rounding * std::abs(input.high))
      continue;
    return {Status::refused, std::isnan(point[i]) ? Cause::not_a_number : Cause::outside_range, i,
            point[i]};
  }
  return {};
}

std::string Box::reason(const Verdict& verdict) const {
  const auto& input = inputs_[verdict.index];
  if (verdict.cause == Cause::not_a_number)
    return fmt::format("input {} is not a number", input.name);
  return fmt::format("input {} is {:.9g}, outside its range of {:.9g} to {:.9g}", input.name,
                     verdict.value, input.low, input.high);
}

void Box::to_unit(const double* point, double* unit) const {
  for (const auto& axis : axes_)
    *unit++ = (on_own_scale(inputs_[axis.input], point[axis.input]) - axis.origin) / axis.length;
  for (std::size_t k = 0; k < features_.size(); ++k) *unit++ = feature_at(k, point);
}

double Box::feature_at(std::size_t feature, const double* point) const {
  const auto& range = features_[feature];
  const double origin = on_own_scale(range, range.low);
  const double unit = (on_own_scale(range, (*formulas_[feature])(point)) - origin) /
                      (on_own_scale(range, range.high) - origin);
  // A value that no sample foresaw counts as far from every run, so that the answer is uncertain.
  constexpr double far = 100;
  return std::abs(unit) < far ? unit : far;
}

void Box::from_unit_slopes(const double* point, const double* unit_slopes, double* slopes) const {
  std::fill_n(slopes, inputs_.size(), 0.0);
  for (const auto& axis : axes_)
    slopes[axis.input] =
        *unit_slopes++ / (axis.length * (inputs_[axis.input].logarithmic ? point[axis.input] : 1));
  if (features_.empty()) return;
  std::array<double, most_inputs> moved;
  std::copy_n(point, inputs_.size(), moved.begin());
  for (const auto& axis : axes_) {
    const auto& input = inputs_[axis.input];
    const double step = 1e-7 * (input.logarithmic ? point[axis.input] : input.high - input.low);
    for (std::size_t k = 0; k < features_.size(); ++k) {
      const auto slope_towards = [&](double change) {
        moved[axis.input] = point[axis.input] + change;
        return (feature_at(k, moved.data()) - feature_at(k, point)) / change;
      };
      // Beside a discontinuity, the smaller one-sided difference is the formula's true slope.
      const auto gentler = [](double a, double b) { return std::abs(a) < std::abs(b); };
      slopes[axis.input] +=
          unit_slopes[k] * std::min(slope_towards(step), slope_towards(-step), gentler);
    }
    moved[axis.input] = point[axis.input];
  }
}

bool DataSupport::contains(std::span<const double> unit, Workspace& work) const {
  const auto size = unit.size();
  const auto along = [&](const double& row) {
    return std::inner_product(unit.begin(), unit.end(), &row, 0.0);
  };
  for (std::size_t at = 0; at < facets.size(); at += size + 1)
    if (along(facets[at]) > facets[at + size]) return false;
  if (decorrelation.empty()) return true;

  for (std::size_t axis = 0; axis < size; ++axis)
    work.coordinates[axis] = along(decorrelation[axis * size]);
  Neighbour nearest;
  rows.find(work.coordinates.data(), {&nearest, 1});
  return nearest.squared_distance <= reach * reach;
}

bool FailureRegion::contains(double* unit, Workspace& work) const {
  if (runs.size() == 0) return false;
  Neighbour nearest;
  runs.find(unit, {&nearest, 1});
  return std::sqrt(nearest.squared_distance) < radii[nearest.index] ||
         (rate && rate->mean(unit, work) > 0.5);
}

}  // namespace fieldcast
