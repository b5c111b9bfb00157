#pragma once

#include <deque>
#include <set>

#include "twin/readings.hpp"

namespace fieldcast::twin {

/// Passes on a source's readings, and flags those that a faulty clock has dated far ahead. A
/// reading that jumps ahead is held until the following readings either confirm the jump or
/// continue from before it. After a very long jump, readings that continue from before it are
/// passed on at once.
class TimeJumpFilter {
 public:
  TimeJumpFilter(Source& source, bool is_active) : source_(source), is_active_(is_active) {}

  [[nodiscard]] bool next(Reading& reading);

  // These describe the reading that next() last returned.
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

  /// Classifies the first held reading. If it is overtaken, the second is passed on first.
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
  std::deque<double> steps_;  ///< The most recent increments of `newest_`.
};

}  // namespace fieldcast::twin
