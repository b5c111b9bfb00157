#pragma once

#include <optional>

#include "core/model.hpp"
#include "core/section.hpp"
#include "core/stopwatch.hpp"
#include "fem/communicator.hpp"

namespace fieldcast::fem {

/// The `checkpoint_interval` of a `[model]`, in seconds of wall time.
[[nodiscard]] double read_checkpoint_interval(const Section& model);

/// The restart file of one long run, at Request::checkpoint. All calls are collective, and do
/// nothing if the request names no file. Save the global state, so that any number of ranks can
/// resume it.
class Checkpoint {
 public:
  /// `model` is text that differs between any two models that could give different results.
  Checkpoint(const Communicator& team, const Request& request, std::string_view model,
             double interval);

  /// The state last saved. A file from another run, or a damaged one, counts as none. Throws
  /// InputError if the file is no checkpoint at all.
  [[nodiscard]] std::optional<nlohmann::json> load();
  /// Messages for the user from load().
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  [[nodiscard]] bool due() const;
  /// Only the first rank calls `state`, which must not communicate. `time` is the simulated time.
  void save(double time, const std::function<nlohmann::json()>& state);
  void remove() const;

 private:
  Communicator team_;
  std::filesystem::path path_;
  std::string header_;
  double interval_;
  Stopwatch since_saved_;
  std::vector<std::string> notes_;
};

}  // namespace fieldcast::fem
