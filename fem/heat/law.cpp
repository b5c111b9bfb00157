#include "fem/heat/law.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/units.hpp"

namespace fieldcast::fem::heat {
namespace {

std::vector<double> numbers_in(std::string_view formula) {
  std::vector<double> numbers;
  for (std::size_t at = 0; (at = formula.find_first_of(".0123456789", at)) != formula.npos;) {
    const char* end = std::from_chars(&formula[at], formula.end(), numbers.emplace_back()).ptr;
    at = std::max<std::size_t>(at + 1, end - formula.data());
  }
  return numbers;
}

}  // namespace

Law::Law(const Setting& setting, std::span<const Input> inputs, std::string_view locals,
         Bounds bounds)
    : place_(setting.place()) {
  if (!setting.is_section() && !setting.is_list()) {
    values_.emplace_back(setting, inputs, locals, bounds);
    if (setting.is_text()) numbers_ = numbers_in(setting.text());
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

bool Law::uses_any(std::string_view locals) const {
  return keys_.empty() ? values_[0].uses_any(locals) : locals.find(variable_) != locals.npos;
}

bool Law::uses_inputs() const { return std::ranges::any_of(values_, &Expression::uses_inputs); }

std::span<const double> Law::corners() const {
  return variable_ == 't' ? keys_ : std::span<const double>();
}

}  // namespace fieldcast::fem::heat
