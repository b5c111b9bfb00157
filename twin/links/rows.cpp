#include "twin/links/rows.hpp"

#include <algorithm>
#include <cmath>

#include "core/json_text.hpp"
#include "core/table.hpp"
#include "core/text_file.hpp"
#include "twin/readings.hpp"

namespace fieldcast::twin {
namespace {

class CsvRows final : public Rows {
 public:
  CsvRows(const std::filesystem::path& file, const std::vector<std::string>& expected)
      : table_(file, expected) {
    place = {file};
    columns = table_.columns();
    for (const auto& name : expected) static_cast<void>(table_.find(name));  // Rejects doubles.
  }

  bool next(Json& row) override {
    if (!table_.next()) return false;
    place.line = table_.place(0).line;
    Json::object_t cells;
    cells.reserve(columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const auto number = table_.try_number(i);
      // Among decimal commas, 1.234 may be a thousand and more.
      if (!number && parse_number(table_.text(i))) throw table_.not_a_number(i);
      cells.emplace_back(columns[i], !number               ? Json(table_.text(i))
                                     : std::isnan(*number) ? Json()
                                                           : Json(*number));
    }
    row = std::move(cells);
    return true;
  }

 private:
  TableReader table_;
};

class JsonRows final : public Rows {
 public:
  explicit JsonRows(const std::filesystem::path& file)
      : rows_(rows_in(parse_json(read_text(file), file), {file})) {
    place = {file};
  }

  bool next(Json& row) override {
    if (taken_ == rows_.size()) return false;
    row = std::move(rows_[taken_++]);
    place.key = fmt::format("row {}", taken_);
    return true;
  }

 private:
  Json rows_;
  std::size_t taken_ = 0;
};

class JsonLineRows final : public Rows {
 public:
  explicit JsonLineRows(const std::filesystem::path& file) : lines_(file) {}

  bool next(Json& row) override {
    const bool found = lines_.next(row);
    place = lines_.place();
    return found;
  }

 private:
  JsonLines lines_;
};

}  // namespace

std::unique_ptr<Rows> open_file_rows(const Link& link, const std::vector<std::string>& names) {
  const auto file = link.file();
  if (!is_regular_file(file))
    throw InputError(link.place, "there is no file '{}'. Check the path.", file.string());
  if (is_json_file(file)) return std::make_unique<JsonRows>(file);
  if (has_json_lines(file)) return std::make_unique<JsonLineRows>(file);
  std::vector<std::string> expected;
  expected.reserve(names.size());
  for (const auto& name : names) expected.push_back(link.column_for(name));
  return std::make_unique<CsvRows>(file, expected);
}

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
