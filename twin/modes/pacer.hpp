#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/error.hpp"
#include "core/json.hpp"

namespace fieldcast::twin {

/// The policy for a cycle that is due before the previous one has finished.
enum class Overrun { fall_behind, shorten, coarsen, drop };
inline constexpr std::array<std::string_view, 4> overrun_names{"fall-behind", "shorten", "coarsen",
                                                               "drop"};

/// The wall clock, in seconds.
class Clock {
 public:
  virtual ~Clock() = default;
  [[nodiscard]] virtual double now();
  virtual void wait_until(double time);
};

/// Holds cycles to the wall clock, and measures how well they keep to it.
class Pacer {
 public:
  /// The number of on-time cycles from which the alarm threshold is learned.
  static constexpr int learning_cycles = 30;

  /// One unit of simulated time is to take `wall_seconds`.
  Pacer(double wall_seconds, Clock& clock, Notify notify);

  /// Waits until the cycle for that instant is due. True if it is overdue already. The time spent
  /// waiting for a live source is no lag of the twin's.
  bool begin(double instant, bool source_is_live);
  void end();

  /// How many times the work of a cycle should be halved, judged by the recent ones.
  [[nodiscard]] int relief() const { return relief_; }
  [[nodiscard]] Json report() const;

 private:
  void adjust_relief(double period);
  void watch_lag();

  double wall_seconds_;
  Clock& clock_;
  Notify notify_;

  std::optional<double> instant_;
  double due_ = 0;
  double began_ = 0;
  double ended_ = 0;
  bool overdue_ = false;
  int relief_ = 0;
  int easy_cycles_ = 0;

  long cycles_ = 0;
  long overruns_ = 0;
  double lag_ = 0;  ///< From when a cycle is due until it is done.
  double lag_sum_ = 0;
  double worst_lag_ = 0;

  std::optional<double> behind_since_;
  int catch_ups_ = 0;
  double longest_catch_up_ = 0;

  int normal_cycles_ = 0;
  double worst_normal_lag_ = 0;
  int late_cycles_ = 0;
  int alarms_ = 0;
};

}  // namespace fieldcast::twin
