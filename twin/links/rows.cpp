#include "twin/links/rows.hpp"

#include <algorithm>

#include "core/table.hpp"

namespace fieldcast::twin {

Json rows_in(Json document, const Place& place) {
  const auto all = [&](bool (Json::*is)() const noexcept) {
    return std::all_of(document.begin(), document.end(), std::mem_fn(is));
  };
  if (document.is_array() && all(&Json::is_object)) return document;
  if (!document.is_object())
    throw InputError(place,
                     R"(holds no rows. Write an object like {{"t": 2, "speed": 0.04}}, or a )"
                     "list of them.");
  auto rows = Json::array();
  if (document.empty() || !all(&Json::is_array)) {
    rows.push_back(std::move(document));
    return rows;
  }
  const auto count = document.front().size();
  for (const auto& column : document.items()) {
    if (column.value().size() != count)
      throw InputError(place, "'{}' has {} values, but the first column has {}. Make them equal.",
                       column.key(), column.value().size(), count);
    for (std::size_t i = 0; i < count; ++i) rows[i][column.key()] = std::move(column.value()[i]);
  }
  return rows;
}

const std::string* find_column(const std::vector<std::string>& columns, const std::string& name) {
  const std::string* found = nullptr;
  for (const auto& column : columns) {
    if (column == name) return &column;
    // A capital T is a temperature, and a small one the time.
    if (found == nullptr && same_but_for_case(column, name) && !same_but_for_case(name, "t"))
      found = &column;
  }
  return found;
}

const std::string& column_named(const std::vector<std::string>& columns, const std::string& name,
                                const Place& place) {
  if (const auto* found = find_column(columns, name)) return *found;
  throw InputError(place, "has no column '{}'. {}", name, suggest(name, columns));
}

std::optional<double> number_in(const Json& cell) {
  if (cell.is_number()) return cell.get<double>();
  if (cell.is_boolean()) return cell.get<bool>() ? 1 : 0;
  return cell.is_string() ? parse_number(cell.get_ref<const std::string&>()) : std::nullopt;
}

Json numbered_row(const Record& record, std::int64_t sequence) {
  auto row = as_json(record);
  row["sequence"] = sequence;
  return row;
}

}  // namespace fieldcast::twin
