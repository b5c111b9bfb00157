#include "updating/measurements/columns.hpp"

#include <fmt/ranges.h>

#include <cmath>

namespace fieldcast::updating {
namespace {

/// The unit, if `heading` is `name` and a unit in brackets, or one of `units` behind an underscore.
std::optional<std::string> unit_behind(const std::string& name, std::string_view heading,
                                       const Columns::Units& units) {
  if (!same_but_for_case(heading.substr(0, name.size()), name)) return std::nullopt;
  heading.remove_prefix(name.size());
  const auto start = heading.find_first_not_of(" _");
  if (start == std::string_view::npos) return std::nullopt;
  const auto rest = heading.substr(start);
  if ((rest.starts_with('(') && rest.ends_with(')')) ||
      (rest.starts_with('[') && rest.ends_with(']')))
    return std::string(rest.substr(1, rest.size() - 2));
  for (const auto& known : units)
    if (start > 0 && same_but_for_case(rest, known.first)) return known.first;
  return std::nullopt;
}

}  // namespace

std::optional<Columns::Column> Columns::find(const std::string& name, const Units& units) {
  std::optional<Column> found;
  if (const auto plain = table.find(name)) found = Column{*plain};
  const auto& headings = table.columns();
  for (std::size_t i = 0; i < headings.size(); ++i) {
    const auto unit = unit_behind(name, headings[i], units);
    if (!unit) continue;
    if (found)
      throw InputError({file_}, "has both '{}' and '{}'. Remove one.", headings[found->index],
                       headings[i]);
    found = Column{i, *unit};
  }
  if (!found) return found;
  used_.insert(found->index);
  if (found->unit.empty() || units.empty()) return found;
  std::vector<std::string> known;
  for (const auto& [unit, size] : units) {
    if (same_but_for_case(unit, found->unit)) return Column{found->index, unit, size};
    known.push_back(unit);
  }
  throw InputError({file_, 0, headings[found->index]}, "this unit is not known. Give it in {}.",
                   fmt::join(known, " or "));
}

Columns::Column Columns::at(const std::string& name, const Units& units) {
  const auto found = find(name, units);
  return found ? *found : Column{table.column(name)};
}

double Columns::number(const std::optional<Column>& column, Bounds bounds) const {
  if (!column) return NAN;
  const double value = table.number(column->index);
  if (std::isinf(value) || value < bounds.low || (value == bounds.low && !bounds.inclusive))
    throw InputError(
        table.place(column->index), "is {:g}. Write a finite number{}.", value,
        std::isinf(bounds.low)
            ? ""
            : fmt::format(" {} {:g}", bounds.inclusive ? "of at least" : "above", bounds.low));
  return value * column->factor;
}

double Columns::required(const Column& column, Bounds bounds) const {
  const double value = number(column, bounds);
  if (std::isnan(value))
    throw InputError(table.place(column.index), "holds no number. Fill one in, or remove the row.");
  return value;
}

std::vector<std::string> Columns::unused() const {
  std::vector<std::string> headings;
  for (std::size_t i = 0; i < table.columns().size(); ++i)
    if (!used_.contains(i) && !table.columns()[i].empty()) headings.push_back(table.columns()[i]);
  return headings;
}

}  // namespace fieldcast::updating
