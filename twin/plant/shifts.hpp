#pragma once

#include "twin/plant/floor.hpp"

namespace fieldcast::twin {

/// How many of a machine's servers, or of a resource's units, are on duty as time passes.
class Shifts {
 public:
  /// Reads the object's "shifts", if it has any.
  void read(const Section& object, Floor& floor, const std::string& within);
  /// Applies the sizes. `all` units are on duty if there are no shifts, or if a shift gives no
  /// number.
  void clear(std::int64_t all);

  /// The number on duty from `time` on, and when that may next change.
  [[nodiscard]] std::pair<std::int64_t, CompensatedTime> at(double time) const;
  /// The most that are ever on duty, out of `all`.
  [[nodiscard]] double most(double all) const;
  /// Cancels the change of shift in a loaded state, if these shifts no longer agree with it.
  void revise(Engine& engine, Timer& change, std::int64_t on_duty) const;

 private:
  struct Shift {
    const double* start;
    const double* end;
    const double* number;
    Place place;
  };
  const double* period_ = nullptr;
  std::vector<Shift> shifts_;
  std::int64_t all_ = 0;
};

}  // namespace fieldcast::twin
