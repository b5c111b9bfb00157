#pragma once

#include <memory>
#include <nlohmann/json.hpp>

#include "twin/links/link.hpp"
#include "twin/records.hpp"
#include "twin/retraining/services.hpp"

// The row interface that every type of link implements, and its helpers.
namespace fieldcast::twin {

/// A link's data, each row a JSON object under the plant's own names.
class RowSource {
 public:
  virtual ~RowSource() = default;
  /// Waits for the next row. False at the end.
  [[nodiscard]] virtual bool next(Json& row) = 0;
  /// Whether next() would return without waiting for the plant.
  [[nodiscard]] virtual bool is_at_hand() const { return true; }
  /// After the last row, waits for rows that may complete what was read. False if none come.
  [[nodiscard]] virtual bool wait_for_more() { return false; }

  std::vector<std::string> columns;  ///< Empty unless every row has the same columns.
  Place place;                       ///< The location of the last row, for messages.
};

/// The rows in a file's or a message's JSON, as an array: it is one object, a list of them, or an
/// object of lists that are its columns.
[[nodiscard]] Json rows_in(Json document, const Place& place);

/// The column of that name; failing that, one that differs only in letter case. Else null.
[[nodiscard]] const std::string* find_column(const std::vector<std::string>& columns,
                                             const std::string& name);
/// Like find_column(), but throws InputError if the column is missing.
[[nodiscard]] const std::string& column_named(const std::vector<std::string>& columns,
                                              const std::string& name, const Place& place);

/// A number, or a text that spells one.
[[nodiscard]] std::optional<double> number_in(const Json& cell);

/// The record with its `sequence` in the run, from 1, by which a gap or a repeat can be told.
[[nodiscard]] Json numbered_row(const Record& record, std::int64_t sequence);

}  // namespace fieldcast::twin
