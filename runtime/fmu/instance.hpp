#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/stepper.hpp"

namespace fieldcast::fmu {

/// The first values of fmi2Status and of fmi3Status.
enum FmiStatus : int { done = 0, warned = 1, discarded = 2, failed = 3 };

/// Makes the stepper of an unpacked artifact, or gives null. The tuned library exports one.
using StepperMaker = Stepper*(const char* folder);

/// One co-simulation instance, whichever version of FMI drives it. Bad calls throw.
class Instance {
 public:
  using Log = std::function<void(FmiStatus, const char* message)>;
  /// An FMU state: the time, the seconds that refusals skipped, the status of the last step, the
  /// inputs, and the model's state.
  using Snapshot = std::vector<double>;

  Instance(const std::filesystem::path& resources, std::string_view token, Log log);

  void reset();
  void set_time(double seconds);
  void set_reals(std::span<const unsigned> references, const double* values);
  void get_reals(std::span<const unsigned> references, double* values);
  void get_integers(std::span<const unsigned> references, int* values);
  void get_strings(std::span<const unsigned> references, const char** values);
  /// Warns when refusals begin.
  FmiStatus step(double from, double seconds);

  /// `snapshot` points to a Snapshot, or to null for a new one.
  void save(void** snapshot) const;
  void restore(const void* snapshot);
  [[nodiscard]] std::size_t snapshot_bytes() const { return values_.size() * sizeof(double); }
  void serialize(const void* snapshot, void* bytes, std::size_t size) const;
  void deserialize(const void* bytes, std::size_t size, void** snapshot) const;

  const Log log;

 private:
  [[nodiscard]] std::span<double> inputs();
  [[nodiscard]] std::span<double> state();
  void update_outputs();
  [[nodiscard]] Status present_status() const;
  [[nodiscard]] std::string present_reason() const;

  std::shared_ptr<void> library_;  ///< Outlives the stepper, whose code it may hold.
  std::unique_ptr<Stepper> stepper_;
  std::string parent_;
  std::string parent_digest_;
  Snapshot values_;
  std::vector<Estimate> estimates_;
  bool outputs_are_current_ = false;
  bool is_refusing_ = false;
  Verdict step_verdict_;
  Verdict read_verdict_;
  std::string reason_;
};

}  // namespace fieldcast::fmu
