#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "twin/simulator.hpp"

namespace fieldcast::twin {

/// Where an input's values come from, from the most reliable to the least.
enum class Origin { measured, forecast, assumed };
inline constexpr std::array<std::string_view, 3> origin_names{"measured", "forecast", "assumed"};

/// One input through time. Each value holds from its instant until the input's next one, in this
/// series or in another; at a tie, the series listed last holds.
struct Series {
  std::string name;
  Origin origin = Origin::assumed;
  std::vector<double> instants;  ///< Ascending. Empty for a single value that holds throughout.
  std::vector<double> values;
};

/// All that decides a run of a model, beside the member's number.
struct Scenario {
  std::string name;
  std::optional<State> state;  ///< Unset means the model's own initial state, at instant zero.
  std::vector<Series> inputs;  ///< An input without a series is assumed nominal.
  /// How long to run from the state's instant; else the model's own horizon.
  std::optional<double> horizon;
  std::uint64_t seed = 1;
  Solver solver;
};

/// The inputs of a scenario as time passes. Copies share the series, and are cheap.
class Timetable {
 public:
  /// Throws InputError for a series that names no input, is out of order, or starts too late.
  Timetable(const Description& model, const Scenario& scenario);

  /// In the order of the model's inputs.
  [[nodiscard]] std::span<const double> values() const { return values_; }
  [[nodiscard]] Origin weakest_origin() const;

  /// Starts `simulator` in the scenario's state. For a timetable that has not moved yet.
  void start(Simulator& simulator, std::uint64_t member = 0, bool antithetic = false) const;
  /// Advances `simulator` to `until`, stopping at each change of an input. Gives the worst quality
  /// on the way, and ends early on a refusal or when the model finishes.
  Quality advance(Simulator& simulator, double until);

  /// Takes up the changes up to that instant, inclusive.
  void move_to(double instant);
  /// Sets an input until its next scheduled change.
  void set(std::size_t input, double value, Origin origin);
  /// Sets the first inputs to those measured values that are numbers.
  void hold(std::span<const double> measured);
  /// Marks the measured values as assumed, which they are once they are held into the future.
  void assume_held();

 private:
  struct Plan;
  std::shared_ptr<const Plan> plan_;
  std::size_t next_ = 0;
  std::vector<double> values_;
  std::vector<Origin> origins_;
};

/// The instant at which the scenario ends. Throws InputError if it has no horizon.
[[nodiscard]] double end_of(const Description& model, const Scenario& scenario);

/// Replaces `quality` if `other` is worse.
void keep_worse(Quality& quality, Quality other);

}  // namespace fieldcast::twin
