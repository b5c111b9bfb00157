#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/expression.hpp"
#include "core/table.hpp"

namespace fieldcast::updating {

/// A table of measurements, whose headings may end in a unit: "Frequency (Hz)", "x [mm]".
class Columns {
 public:
  using Units = std::map<std::string, double>;  ///< Each unit's size in SI.
  struct Column {
    std::size_t index = 0;
    std::string unit;
    double factor = 1;  ///< Converts the column's numbers to SI.
  };

  Columns(const std::filesystem::path& file, std::span<const std::string> expected)
      : table(file, expected), file_(file.string()) {}

  /// If `units` are given, throws InputError for a heading with any other.
  [[nodiscard]] std::optional<Column> find(const std::string& name, const Units& units = {});
  /// A column that must be there.
  [[nodiscard]] Column at(const std::string& name, const Units& units = {});

  /// In the current row. NaN for an empty cell, or if there is no such column.
  [[nodiscard]] double number(const std::optional<Column>& column, Bounds bounds = {}) const;
  /// Like number(), but an empty cell is an error.
  [[nodiscard]] double required(const Column& column, Bounds bounds = {}) const;

  /// The headings that find() and at() have not matched.
  [[nodiscard]] std::vector<std::string> unused() const;

  TableReader table;

 private:
  std::string file_;
  std::set<std::size_t> used_;
};

}  // namespace fieldcast::updating
