#pragma once

#include <map>
#include <string>

#include "twin/records.hpp"

namespace fieldcast::twin {

/// The instants at which a prediction is recorded: its start, each multiple of `every` after it,
/// and its end; or, if `every` is zero, its end alone.
class Ticks {
 public:
  /// Throws InputError if they would never end.
  Ticks(double start, double end, double every);
  [[nodiscard]] bool next(double& instant);

 private:
  double start_;
  double end_;
  double every_;
  std::size_t count_ = 0;
  bool ended_ = false;
};

/// Why a prediction must stop at this answer: a refusal, or an interval wider than its entry in
/// `widths`, which also makes the answer uncertain. Empty if it may go on.
[[nodiscard]] std::string reason_to_stop(const Description& model, Answer& answer,
                                         const std::map<std::string, double>& widths);

struct Forecast {
  double ahead = 0;
  double every = 0;
  int coarseness = 0;
};

/// Records a forecast from `simulator`, without changing it. Returns the steps taken.
std::uint64_t look_ahead(const Simulator& simulator, Timetable timetable, const Answer& present,
                         const Forecast& forecast, const std::map<std::string, double>& widths,
                         Recorder& recorder);

}  // namespace fieldcast::twin
