#pragma once

#include <deque>
#include <set>

#include "twin/readings.hpp"

namespace fieldcast::twin {

/// A source's readings as they come, but with those marked that a wrong clock has dated far ahead.
/// A reading that leaps ahead waits until the next ones either follow it or go on from before it.
/// Those that go on from before a very long leap need not wait with it.
class LeapScreen {
 public:
  LeapScreen(Source& source, bool is_active) : source_(source), is_active_(is_active) {}

  [[nodiscard]] bool next(Reading& reading);

  // Of the reading that next() gave.
  [[nodiscard]] bool is_misdated() const { return current_ && current_->is_misdated; }
  [[nodiscard]] bool may_continue() const {
    return current_ ? current_->may_continue : source_.may_continue();
  }
  [[nodiscard]] Place place() const { return current_ ? current_->place : source_.place(); }

 private:
  struct Waiting {
    Reading reading;
    Place place;
    bool may_continue = false;
    bool is_misdated = false;
  };

  [[nodiscard]] bool leaps(double instant) const;
  enum class Ruling { believed, misdated, overtaken };

  /// Of the first waiting reading. If it is overtaken, the second goes first.
  [[nodiscard]] Ruling judge(double instant);
  bool read_ahead();
  void believe(double instant);

  Source& source_;
  bool is_active_;
  bool has_ended_ = false;
  std::deque<Waiting> waiting_;
  std::optional<Waiting> current_;  ///< Empty if the reading came straight from the source.
  std::set<double> overtakers_;     ///< The instants that have passed the first waiting reading.
  double newest_ = -HUGE_VAL;
  std::deque<double> steps_;  ///< The latest by which `newest_` has risen.
};

}  // namespace fieldcast::twin
