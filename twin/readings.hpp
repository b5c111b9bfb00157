#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/json.hpp"
#include "twin/scenario.hpp"

namespace fieldcast::twin {

/// What was measured at one instant.
struct Reading {
  double instant = 0;          ///< NaN if the source gives none.
  std::vector<double> values;  ///< One for each channel asked for; NaN where there is none.
  std::string change;          ///< A change to the asset that is declared here, in words.
};

/// Where readings come from.
class Source {
 public:
  explicit Source(double unit) : seconds_per_unit(unit) {}
  virtual ~Source() = default;
  /// Waits for the next reading. False at the end.
  [[nodiscard]] virtual bool next(Reading& reading) = 0;
  /// Whether readings come when they will, and cannot be had again.
  [[nodiscard]] virtual bool is_live() const { return false; }
  /// Whether the source may ever give that channel.
  [[nodiscard]] virtual bool may_give(std::size_t /*channel*/) const { return true; }
  /// Where the last reading stands.
  [[nodiscard]] virtual Place place() const = 0;

  const double seconds_per_unit;  ///< Of the model's time, in which a date is counted.
};

/// The source that `link` names: {"table": FILE}; {"lines": FILE}, for a JSON object on each line,
/// with "-" for standard input; or {"columns": {NAME: [...]}}. Time is the channel "t" or "time".
[[nodiscard]] std::unique_ptr<Source> open_source(const Json& link,
                                                  const std::vector<std::string>& channels,
                                                  double seconds_per_unit, const Notify& notify);

/// The link to a file: a table, unless it is "-", a pipe, or named *.jsonl.
[[nodiscard]] Json link_to(const std::filesystem::path& file);

/// The reading as a line that a "lines" source reads back exactly.
[[nodiscard]] std::string to_line(const Reading& reading, const std::vector<std::string>& channels);

/// The series in a table's columns that name inputs of the model.
[[nodiscard]] std::vector<Series> read_series(const std::filesystem::path& table,
                                              const Description& model, Origin origin);

/// The time since 1970 of an ISO 8601 date, which is UTC unless it states an offset.
[[nodiscard]] std::optional<double> parse_timestamp(std::string_view text,
                                                    double seconds_per_unit = 1);

}  // namespace fieldcast::twin
