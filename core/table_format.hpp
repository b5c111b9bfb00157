#pragma once

#include <deque>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fieldcast {

/// One row of a table file, as text.
struct TableRow {
  std::vector<std::string> cells;  ///< Trailing empty cells are dropped.
  int line = 0;
  std::size_t width = 0;  ///< The number of cells, including the dropped ones.
  int blank_lines_above = 0;
};

/// Splits a file of one format into rows. TableReader then finds the header and parses the cells.
/// To add a format, derive from this in a new file and list it in `table_formats` in table.cpp.
class TableParser {
 public:
  virtual ~TableParser() = default;
  /// Appends the next part of the file to `rows`.
  virtual void read_more() = 0;
  [[nodiscard]] virtual bool ended() const = 0;

  /// Parsed rows that are not yet consumed. The constructor must parse past the header.
  std::deque<TableRow> rows;
  char separator = ',';        ///< A semicolon suggests decimal commas.
  bool may_name_rows = false;  ///< Whether the first column may hold R's row names.
};

/// `expected` lists column names that should be in the header.
using OpenTable = std::unique_ptr<TableParser>(const std::filesystem::path& file,
                                               std::span<const std::string> expected);
OpenTable open_csv;

/// The row with most of the expected names, or else the fullest row without numbers.
[[nodiscard]] std::optional<std::size_t> find_header(const std::deque<TableRow>& rows,
                                                     std::span<const std::string> expected);
/// Whether the cell is a number, with either a decimal point or a decimal comma.
[[nodiscard]] bool is_numeric_cell(const std::string& cell);

}  // namespace fieldcast
