#pragma once

#include <cmath>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/json.hpp"
#include "twin/modes/scenario.hpp"

namespace fieldcast::twin {

/// What was measured at one instant.
struct Reading {
  double instant = 0;          ///< NaN if the source gives none.
  std::vector<double> values;  ///< One for each channel asked for; NaN where there is none.
  std::string change;          ///< A change to the asset that is declared here, in words.
  std::string state;           ///< JSON text of what the asset's state is seen to be; mostly empty.
};

/// The limit on warnings of each kind, so that a faulty sensor does not fill the log.
inline constexpr std::size_t most_reading_warnings = 10;

/// Where readings come from.
class Source {
 public:
  explicit Source(double unit, double allowed_lateness = 0)
      : seconds_per_unit(unit), lateness(allowed_lateness) {}
  virtual ~Source() = default;
  /// Waits for the next reading. False at the end.
  [[nodiscard]] virtual bool next(Reading& reading) = 0;
  /// Whether readings arrive in real time and cannot be read again.
  [[nodiscard]] virtual bool is_live() const { return false; }
  /// Whether the source may ever give that channel.
  [[nodiscard]] virtual bool may_give(std::size_t /*channel*/) const { return true; }
  /// Whether the last reading is a single value, and others of its instant may follow at once.
  [[nodiscard]] virtual bool may_continue() const { return false; }
  /// How many live readings were skipped because they could not be read.
  [[nodiscard]] virtual std::size_t garbled() const { return 0; }
  /// The location of the last reading, for messages.
  [[nodiscard]] virtual Place place() const = 0;

  const double seconds_per_unit;  ///< The model's time unit, to which dates are converted.
  const double lateness;  ///< How far a reading may lag behind the newest, and be put in order.
};

/// Fills the reading from a JSON object, in which `source` stands now.
void take_reading(Reading& reading, const std::vector<std::string>& channels, const Source& source,
                  const Json& object);

/// Counts what a live source skips: one garbled message must not stop a twin.
class GarbledReadings {
 public:
  explicit GarbledReadings(Notify notify) : notify_(std::move(notify)) {}
  void skip(const InputError& error);
  [[nodiscard]] std::size_t count() const { return count_; }

 private:
  Notify notify_;
  std::size_t count_ = 0;
};

/// Watches a file's times for a spreadsheet's serial dates, which count days since 1900.
class SerialDates {
 public:
  SerialDates(double seconds_per_unit, Notify notify);
  /// Throws InputError once the times are surely such dates. Warns if they only may be.
  void check(double instant, const Source& source);

 private:
  Notify notify_;
  bool is_possible_;
  double last_ = NAN;
  int signs_ = 0;
};

/// The JSON objects on the lines of a file, a pipe, or "-" for standard input.
class JsonLines {
 public:
  explicit JsonLines(const std::string& file);
  /// False at the end. Throws InputError for a line that is no object, and may go on after it.
  [[nodiscard]] bool next(Json& object);
  [[nodiscard]] const Place& place() const { return place_; }

 private:
  bool next_line();

  Place place_;
  std::unique_ptr<FILE, int (*)(FILE*)> stream_;
  std::string line_;
};

/// Whether the file is named *.jsonl.
[[nodiscard]] bool has_json_lines(const std::filesystem::path& file);

/// The source that `link` names: {"table": FILE}, CSV or JSON; {"lines": FILE}, for a JSON object
/// on each line, with "-" for standard input; or {"columns": {NAME: [...]}}. Time is the channel
/// "t" or "time".
[[nodiscard]] std::unique_ptr<Source> open_source(const Json& link,
                                                  const std::vector<std::string>& channels,
                                                  double seconds_per_unit, const Notify& notify);

/// What a request calls these readings: a table, unless it is "-", a pipe, *.jsonl or link:NAME.
[[nodiscard]] Json link_to(const std::filesystem::path& file);

/// The reading as a line that a "lines" source reads back exactly.
[[nodiscard]] std::string to_line(const Reading& reading, const std::vector<std::string>& channels);

/// The series in a table's columns that name inputs of the model.
[[nodiscard]] std::vector<Series> read_series(const std::filesystem::path& table,
                                              const Description& model, Origin origin);
/// The series of a source whose channels are the model's inputs.
[[nodiscard]] std::vector<Series> read_series(Source& source, const Description& model,
                                              Origin origin);

/// The time since 1970 of an ISO 8601 date, which is UTC unless it states an offset.
[[nodiscard]] std::optional<double> parse_timestamp(std::string_view text,
                                                    double seconds_per_unit = 1);

}  // namespace fieldcast::twin
