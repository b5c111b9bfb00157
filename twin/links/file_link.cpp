#include <algorithm>
#include <cmath>

#include "core/json_text.hpp"
#include "core/table.hpp"
#include "core/text_file.hpp"
#include "twin/links/rows.hpp"
#include "twin/readings.hpp"

namespace fieldcast::twin {
namespace {

class CsvRows final : public RowSource {
 public:
  CsvRows(const std::filesystem::path& file, const std::vector<std::string>& expected)
      : table_(file, expected) {
    place = {file};
    columns = table_.columns();
    // Throws if two columns share the name.
    for (const auto& name : expected) static_cast<void>(table_.find(name));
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

class JsonRows final : public RowSource {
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

class JsonLineRows final : public RowSource {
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

void check_file_path(Link& link, const Section& section) {
  const std::filesystem::path file = link.target;
  if (file.is_absolute() || std::find(file.begin(), file.end(), "..") != file.end())
    throw InputError(section.at("file").place(),
                     "leaves the model's folder. Name a \"connection\" whose variable holds the "
                     "other folder, and give the path from there.");
}

std::unique_ptr<RowSource> open_file_rows(const Link& link, Purpose /*purpose*/,
                                          const std::vector<std::string>& names,
                                          const Services& /*services*/) {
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

std::unique_ptr<Sink> open_file_sink(const Link& link, const Services& /*services*/) {
  const auto file = link.file();
  if (is_directory(file) || !is_directory(file.parent_path()) || !link.columns.empty())
    throw InputError(link.place,
                     "cannot be written. Name a file in a folder that exists, and no \"columns\".");
  return file_sink(file);
}

}  // namespace

const LinkType file_link{.name = "file",
                         .target_key = "file",
                         .variable_hint = "the folder of the file",
                         .read_keys = check_file_path,
                         .open_rows = open_file_rows,
                         .open_sink = open_file_sink};

}  // namespace fieldcast::twin
