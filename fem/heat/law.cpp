#include "fem/heat/law.hpp"

#include <algorithm>
#include <cmath>

#include "core/formula_switches.hpp"
#include "core/units.hpp"

namespace fieldcast::fem::heat {

Law::Law(const Setting& setting, std::span<const Input> inputs, std::string_view locals,
         Bounds bounds)
    : place_(setting.place()) {
  if (!setting.is_section() && !setting.is_list()) {
    values_.emplace_back(setting, inputs, locals, bounds);
    jumps_with_temperature_ = values_[0].may_jump_with_temperature();
    return;
  }
  std::optional<Setting> keys;
  std::string forms;
  for (const char variable : locals) {
    if (variable != 't' && variable != 'T') continue;
    forms += fmt::format(", or {{ {} = [...], values = [...] }}", variable);
    if (!keys && setting.is_section() && (keys = setting.section().find({&variable, 1})))
      variable_ = variable;
  }
  if (!keys) throw InputError(place_, "cannot be read. Write a number or a formula{}.", forms);
  for (const auto& key :
       measured(*keys, variable_ == 't' ? measures::time : measures::temperature).list()) {
    if (!keys_.empty() && key.number() < keys_.back())
      throw InputError(key.place(), "is below the value before it. Put the rows in rising order.");
    keys_.push_back(key.number());
  }
  if (keys_.empty()) throw InputError(keys->place(), "is empty. Give the table a row.");
  for (const auto& value : setting.section().at("values").list(keys_.size()))
    values_.emplace_back(value, inputs, "", bounds);
  jumps_with_temperature_ = variable_ == 'T' && std::ranges::adjacent_find(keys_) != keys_.end();
}

double Law::operator()(std::span<const double> inputs, const Locals& locals) const {
  if (keys_.empty()) return values_[0](inputs, locals);
  const double key = variable_ == 't' ? locals.t : locals.T;
  const auto above = std::ranges::upper_bound(keys_, key) - keys_.begin();
  if (above == 0) return values_.front()(inputs);
  if (above == std::ssize(keys_)) return values_.back()(inputs);
  return std::lerp(values_[above - 1](inputs), values_[above](inputs),
                   (key - keys_[above - 1]) / (keys_[above] - keys_[above - 1]));
}

double Law::eased(std::span<const double> inputs, const Locals& locals) const {
  double value = (*this)(inputs, locals);
  if (!jumps_with_temperature_) return value;
  const double highest = locals.T + easing;
  Locals side = locals;
  side.T -= easing;
  // The limit guards against a formula that switches on round-off.
  for (int corners = 0; corners < 8; ++corners) {
    FormulaSwitch corner;
    if (keys_.empty())
      corner = values_[0].corner_in_temperature(inputs, side, highest);
    else if (const auto row = std::ranges::upper_bound(keys_, side.T);
             row != keys_.end() && *row <= highest)
      corner = {FormulaSwitch::Kind::corner, std::nextafter(*row, side.T), *row};
    if (corner.kind == FormulaSwitch::Kind::none) break;
    side.T = corner.before;
    const double below = (*this)(inputs, side);
    side.T = corner.at;
    const double share = (highest - corner.at) / (2 * easing) - (locals.T >= corner.at ? 1 : 0);
    value += share * ((*this)(inputs, side) - below);
  }
  return value;
}

std::vector<FormulaSwitch> Law::switches_in_time(std::span<const double> inputs,
                                                 const Locals& locals, double duration) const {
  if (keys_.empty()) return values_[0].switches_in_time(inputs, locals, duration);
  return {};
}

std::vector<double> Law::numbers() const {
  return keys_.empty() ? values_[0].numbers() : std::vector<double>();
}

bool Law::uses_any(std::string_view locals) const {
  return keys_.empty() ? values_[0].uses_any(locals) : locals.find(variable_) != locals.npos;
}

bool Law::uses_input(std::size_t index) const {
  return std::ranges::any_of(values_, [&](const auto& value) { return value.uses_input(index); });
}

bool Law::uses_inputs() const { return std::ranges::any_of(values_, &Expression::uses_inputs); }

std::span<const double> Law::corners() const {
  return variable_ == 't' ? keys_ : std::span<const double>();
}

}  // namespace fieldcast::fem::heat
