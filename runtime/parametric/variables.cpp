#include "runtime/parametric/variables.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "runtime/format/polynomial_array.hpp"

namespace fieldcast {

Variables::Variables(std::vector<Input> ranges, std::span<const Input> inputs, const Place& place)
    : ranges_(std::move(ranges)) {
  for (const auto& range : ranges_) formulas_.emplace_back(range.name, inputs, place);
}

Variables Variables::read(const Json& record, std::span<const Input> inputs, const Place& place) {
  std::vector<Input> ranges;
  for (const auto& entry : record)
    ranges.push_back({entry.at("formula"), entry.at("range").at(0), entry.at("range").at(1)});
  return {std::move(ranges), inputs, place};
}

Json Variables::record() const {
  auto record = Json::array();
  for (const auto& range : ranges_)
    record.push_back({{"formula", range.name}, {"range", {range.low, range.high}}});
  return record;
}

void Variables::evaluate(const double* inputs, double* values) const {
  if (formulas_.empty()) std::copy_n(inputs, size(), values);
  for (const auto& formula : formulas_) *values++ = formula(inputs);
}

std::size_t Variables::centre(const double* inputs, double* values) const {
  evaluate(inputs, values);
  auto out_of_range = size();
  for (auto i = size(); i-- > 0;) {
    const auto& range = ranges_[i];
    const double margin = 0.05 * (range.high - range.low) + 1e-9 * std::abs(range.high);
    if (!(values[i] >= range.low - margin && values[i] <= range.high + margin)) out_of_range = i;
    values[i] = std::isfinite(values[i]) ? centred(range, values[i]) : 0;
  }
  return out_of_range;
}

}  // namespace fieldcast
