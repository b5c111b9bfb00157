#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/table_format.hpp"

namespace fieldcast {

/// Reads a table of numbers row by row, in constant memory, as people and spreadsheets save them:
/// with commas, semicolons, tabs or spaces, decimal points or commas, thousands separators, local
/// dates, a title, comments and blank rows. Throws InputError, naming the line, for whatever cannot
/// be read in just one way.
class TableReader {
 public:
  /// `expected` holds names that should be in the header, and helps to tell it from a title.
  explicit TableReader(const std::filesystem::path& file,
                       std::span<const std::string> expected = {});
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;
  ~TableReader();

  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  /// The column of that name; failing that, the one that differs only in letter case.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  /// A column that must be there.
  [[nodiscard]] std::size_t column(std::string_view name) const;

  /// Whether to return rows whose cells are all empty. A blank line counts as such a row only in a
  /// table of one column, and only above its last value.
  enum class EmptyRows { skip, keep };
  /// Advances to the next row; the first call gives the first row. False at the end.
  [[nodiscard]] bool next(EmptyRows empty_rows = EmptyRows::skip);
  /// The cell's text. A local date is converted to ISO 8601 if its column's format is unambiguous.
  [[nodiscard]] const std::string& text(std::size_t column) const { return row_.cells[column]; }
  /// NaN for an empty cell or a mark such as "NaN" or "#N/A"; nothing for other text.
  [[nodiscard]] std::optional<double> try_number(std::size_t column) const;
  /// Like try_number, but other text is an error.
  [[nodiscard]] double number(std::size_t column) const;
  [[nodiscard]] InputError not_a_number(std::size_t column) const;
  [[nodiscard]] Place place(std::size_t column) const;

 private:
  class Notation;
  std::string file_;
  std::unique_ptr<TableParser> parser_;
  std::unique_ptr<Notation> notation_;
  TableRow header_;
  std::vector<std::string> columns_;
  TableRow row_;
};

/// Builds CSV text cell by cell.
class TableWriter {
 public:
  /// Appends a text cell, quoted where needed, and escaped against formula injection in
  /// spreadsheets.
  TableWriter& text(std::string_view cell);
  /// The shortest digits that read back exactly. NaN gives an empty cell.
  TableWriter& number(double cell);
  void end_row();

  /// The text written since the last call.
  [[nodiscard]] std::string take();

 private:
  void start_cell();

  std::string csv_;
  bool in_row_ = false;
};

[[nodiscard]] bool same_but_for_case(std::string_view a, std::string_view b);

/// Parses all of `text` as a number with a decimal point.
[[nodiscard]] std::optional<double> parse_number(std::string_view text);

}  // namespace fieldcast
