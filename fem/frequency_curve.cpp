#include "fem/frequency_curve.hpp"

#include <algorithm>
#include <cmath>

#include "core/formula_switches.hpp"
#include "core/lexemes.hpp"
#include "core/units.hpp"

namespace fieldcast::fem {

FrequencyCurve::FrequencyCurve(const Setting& setting, std::span<const Input> inputs, Beyond beyond,
                               Bounds bounds)
    : place_(setting.place()), beyond_(beyond) {
  if (setting.is_list()) {
    const auto nominal = nominal_values(inputs);
    for (const auto& row : setting.list()) {
      const auto cells = row.list(2);
      rows_.push_back(
          {Expression(measured(cells[0], measures::frequency), inputs, "", positive),
           Expression(measured(cells[1], measures::ratio), inputs, "", {0, bounds.high})});
      if (rows_.size() > 1 && rows_.back()[0](nominal) < rows_.end()[-2][0](nominal))
        throw InputError(cells[0].place(),
                         "is below the frequency before it. List the rows in ascending order.");
    }
    if (rows_.size() < 2)
      throw InputError(place_, "needs at least two rows, as in [[20, 0.01], [2000, 0.04]].");
    return;
  }
  const auto text = setting.is_text() ? setting.text() : "";
  const Lexemes lexemes(text);
  std::vector all(inputs.begin(), inputs.end());
  bool varies = false;
  for (std::size_t i = 0; i < lexemes.size(); ++i) varies = varies || lexemes.is(i, "f");
  if (varies && std::ranges::count(inputs, "f", &Input::name) > 0)
    throw InputError(place_,
                     "'f' is an input, but here it is also the frequency. Rename the input 'f'.");
  if (!varies) {
    formula_ = {measured(setting, measures::ratio), inputs, "", bounds};
    return;
  }
  all.push_back({.name = "f", .nominal = 1});
  formula_ = {setting, all, "", bounds};

  // An input called t takes the name that is now free.
  std::string renamed = text;
  for (std::size_t i = 0; i < lexemes.size(); ++i)
    if (lexemes.is_any(i, "ft"))
      renamed[lexemes[i].text.data() - text.data()] = lexemes.is(i, "f") ? 't' : 'f';
  all.pop_back();
  for (auto& input : all)
    if (input.name == "t") input.name = "f";
  in_time_ = {renamed, all, place_, "t"};
}

double FrequencyCurve::operator()(std::span<const double> inputs, double hertz) const {
  if (!is_table()) {
    std::vector all(inputs.begin(), inputs.end());
    all.push_back(hertz);
    return formula_(all);
  }
  const auto frequency = [&](const auto& row) { return row[0](inputs); };
  const auto after = std::ranges::lower_bound(rows_, hertz, {}, frequency);
  if (after == rows_.begin() || after == rows_.end()) {
    const auto& end = after == rows_.end() ? rows_.back() : rows_.front();
    return beyond_ == Beyond::held || frequency(end) == hertz ? end[1](inputs) : 0;
  }
  const double share =
      std::log(hertz / frequency(after[-1])) / std::log(frequency(*after) / frequency(after[-1]));
  return std::pow(after[-1][1](inputs), 1 - share) * std::pow((*after)[1](inputs), share);
}

std::vector<double> FrequencyCurve::corners(std::span<const double> inputs, double highest) const {
  std::vector<double> found;
  for (const auto& row : rows_) found.push_back(row[0](inputs));
  for (const auto& each : in_time_.switches_in_time(inputs, {}, highest)) found.push_back(each.at);
  return found;
}

bool FrequencyCurve::uses_input(std::size_t index) const {
  return formula_.uses_input(index) || std::ranges::any_of(rows_, [&](const auto& row) {
           return row[0].uses_input(index) || row[1].uses_input(index);
         });
}

}  // namespace fieldcast::fem
