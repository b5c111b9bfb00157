#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "twin/modes/scenario.hpp"

namespace fieldcast::twin {

/// What a record is about, and which run made it.
struct Binding {
  std::string_view model;
  int version = 0;
  std::string_view asset;
  std::string_view run;  ///< Names the run's provenance record.
  std::string_view scenario;
};

/// One value. A measurement has the same shape as a result. Its texts last only for the call.
struct Record {
  std::string_view name;
  Estimate value;
  std::string_view unit;
  double as_of = 0;  ///< The simulated instant that the value holds for.
  /// The twin's instant when the value was issued. A forecast has a later `as_of`.
  double issued = 0;
  std::string_view mode;
  Binding binding;
  Status quality = Status::ok;
  std::string_view reason;
  std::string_view provenance;      ///< "simulated", "forecast", "measured" or "residual".
  Origin inputs = Origin::assumed;  ///< The weakest among the inputs behind the value.
};

/// Where records go.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void write(const Record& record) = 0;
  /// Called at the end, and in a live run after each cycle. Throws if records were lost.
  virtual void flush() {}
  /// The file that it replaces, if any.
  [[nodiscard]] virtual std::filesystem::path file() const { return {}; }
};

/// The record's fields by name. A number that is not finite is null.
[[nodiscard]] Json as_json(const Record& record);

/// A row for each record: a JSON list in *.json, JSON lines in *.jsonl, and else CSV. The file is
/// replaced when the first ones come.
[[nodiscard]] std::unique_ptr<Sink> file_sink(const std::filesystem::path& file);

/// A model's outputs at one instant.
struct Answer {
  double instant = 0;
  std::string mode;
  std::vector<Estimate> estimates;
  Quality quality;
  Origin inputs = Origin::assumed;

  /// Reads the simulator's outputs. `way` is the worst quality met while advancing to this instant.
  void take(Simulator& simulator, const Timetable& timetable, Quality way);
};

/// The digest of any number of numbers, in constant memory.
class RunningDigest {
 public:
  void add(std::span<const double> numbers);
  [[nodiscard]] std::string value() const;

 private:
  std::string pending_;
};

/// Turns answers into records, and remembers enough of them to tell if another run matches.
class Recorder {
 public:
  /// `sink` may be null.
  Recorder(Sink* sink, std::string asset, std::string run);

  /// The fields that all of an answer's records share.
  [[nodiscard]] Record record_of(const Description& model, const Answer& answer) const;
  void write(const Description& model, const Answer& answer, double issued);
  void write(const Record& record);
  void flush();

  [[nodiscard]] const std::string& run() const { return run_; }
  [[nodiscard]] std::string digest() const { return digest_.value(); }
  [[nodiscard]] std::size_t count() const { return count_; }

  std::string scenario;

 private:
  Sink* sink_;
  std::string asset_;
  std::string run_;
  RunningDigest digest_;
  std::size_t count_ = 0;
};

}  // namespace fieldcast::twin
