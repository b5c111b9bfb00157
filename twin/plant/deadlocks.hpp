#pragma once

#include "twin/plant/object.hpp"

namespace fieldcast::twin {

/// Finds parts that can never move again.
class Deadlocks {
 public:
  explicit Deadlocks(Floor& floor) : floor_(floor) {}

  /// Throws WorkError, naming the objects, if some block each other in a circle, or if the whole
  /// plant stands still while material is waiting.
  void check();

  /// Throws InputError if objects without capacity form a cycle, which a part would circle for
  /// ever.
  static void reject_circle_of_passages(const Floor& floor);

 private:
  [[nodiscard]] bool has_way_out(Object& object, Part& part) const;
  [[nodiscard]] bool stands_still() const;

  Floor& floor_;
  std::set<const Object*> stuck_;
};

}  // namespace fieldcast::twin
