#include "fatigue/lifetime/lifetime.hpp"

#include <algorithm>
#include <cmath>

#include "core/table.hpp"

namespace fieldcast::fatigue {
namespace {

struct Weights {
  std::size_t column = 0;
  double whole =
      0;  ///< The column's sum for a complete table; zero to normalise by its actual sum.
};

Weights find_weights(const TableReader& table, const Place& file) {
  std::vector<Weights> found;
  for (const auto& [name, whole] : {std::pair{"probability", 1.0},
                                    {"percent", 100.0},
                                    {"hours", seconds_a_year / 3600},
                                    {"count", 0.0}})
    if (const auto column = table.find(name)) found.push_back({*column, whole});
  if (found.size() != 1)
    throw InputError(file,
                     "must say how often each row occurs. Give it just one of the columns "
                     "probability, percent, hours (a year) and count.");
  return found[0];
}

double finite_cell(const TableReader& table, std::size_t column) {
  const double value = table.number(column);
  if (!std::isfinite(value)) throw InputError(table.place(column), "has no value. Give it one.");
  return value;
}

}  // namespace

std::vector<SiteState> read_scatter_table(const std::filesystem::path& file,
                                          std::span<const Input> inputs,
                                          std::span<const std::optional<double>> fixed) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < inputs.size(); ++i)
    if (!fixed[i]) names.push_back(inputs[i].name);
  TableReader table(file, names);
  const auto weights = find_weights(table, {file.string()});
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto column = table.find(inputs[i].name);
    if (column.has_value() == fixed[i].has_value())
      throw InputError({file.string()},
                       "{1} a column '{0}'. Give it either there or as --set {0}=VALUE.",
                       inputs[i].name, column ? "also has" : "lacks");
    columns.push_back(column.value_or(0));
  }

  std::vector<SiteState> states;
  double sum = 0;
  while (table.next()) {
    SiteState state{.share = finite_cell(table, weights.column),
                    .line = table.place(weights.column).line};
    if (state.share < 0) throw InputError(table.place(weights.column), "is negative. Correct it.");
    if (state.share == 0) continue;
    for (std::size_t i = 0; i < inputs.size(); ++i)
      state.inputs.push_back(fixed[i] ? *fixed[i] : finite_cell(table, columns[i]));
    sum += state.share;
    states.push_back(std::move(state));
  }
  const double whole = weights.whole > 0 ? weights.whole : sum;
  if (sum == 0 || sum > 1.01 * whole)
    throw InputError(
        {file.string()},
        "its column '{}' sums to {:g}. Make that above 0 and at most {:g}, or name it 'count'.",
        table.columns()[weights.column], sum, whole);
  if (weights.whole > 1 && std::abs(sum - 1) < 0.02)
    throw InputError({file.string()},
                     "its column '{}' sums to {:g}, as shares of one do. Name it 'probability'.",
                     table.columns()[weights.column], sum);
  for (auto& state : states) state.share /= whole;
  return states;
}

YearlyDamage yearly_damage(Predictor& predictor, std::size_t output, double seconds,
                           std::span<const SiteState> states) {
  YearlyDamage year;
  double refused = 0;
  std::vector<Estimate> estimates(predictor.outputs().size());
  for (const auto& [inputs, share, line] : states) {
    const auto verdict = predictor.predict(inputs, estimates);
    year.covered += share;
    if (verdict.status > year.status) {
      year.status = verdict.status;
      year.reason = fmt::format("on line {}, {}", line, predictor.reason(verdict));
    }
    if (verdict.status == Status::refused) {
      refused += share;
      continue;
    }
    // A surrogate may predict a slightly negative damage, which counts as zero.
    const double records = share * seconds_a_year / seconds;
    year.damage += records * std::max(0.0, estimates[output].mean);
    year.sd += records * estimates[output].sd;
  }
  if (refused > 0)
    year.reason = fmt::format("{:.3g}% of the time lies outside the surrogate's domain: {}",
                              100 * refused, year.reason);
  // Only calm hours may be left out, so a table that covers much less is suspect.
  if (year.covered < 0.8 && year.status != Status::refused) {
    year.reason =
        fmt::format("the table covers {:.3g}% of the time, and the rest counts as harmless{}{}",
                    100 * year.covered, year.reason.empty() ? "" : "; ", year.reason);
    year.status = Status::uncertain;
  }
  return year;
}

}  // namespace fieldcast::fatigue
