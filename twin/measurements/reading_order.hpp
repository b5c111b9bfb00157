#pragma once

#include <cmath>
#include <map>

#include "twin/measurements/time_jump_filter.hpp"

namespace fieldcast::twin {

/// A source's readings in order of time, each with an instant. docs/links.md states the rule for
/// those that come out of order, late or twice.
class ReadingOrder {
 public:
  /// A `steady` model numbers readings that have no time. In a `replay`, a late reading is an
  /// error and a repeated one is taken.
  ReadingOrder(Source& source, bool is_steady, bool is_replay, Notify notify);

  [[nodiscard]] bool next(Reading& reading);
  /// How many readings were taken, skipped, repeated and reordered.
  [[nodiscard]] Json counts() const;

 private:
  bool next_in_order(Reading& reading);
  [[nodiscard]] bool is_ripe(double instant) const;
  void hold(const Reading& reading);
  void skip(std::string_view cause);

  Source& source_;
  TimeJumpFilter screen_;
  bool is_steady_;
  bool is_replay_;
  Notify notify_;
  std::multimap<double, Reading> held_;
  Reading last_{-HUGE_VAL};  ///< The values accepted at the last instant, merged.
  double newest_ = -HUGE_VAL;
  double unfinished_ = NAN;  ///< An instant of which more values may follow at once.
  bool has_ended_ = false;
  std::size_t taken_ = 0;
  std::size_t skipped_ = 0;
  std::size_t repeated_ = 0;
  std::size_t reordered_ = 0;
};

}  // namespace fieldcast::twin
