#pragma once

#include "fem/solid/system.hpp"

namespace fieldcast::fem {

/// Lets the analyses of a study, and its points that differ only in their loads, share the unloaded
/// structure's matrices and their factorisation. All calls are collective.
class StiffnessCache {
 public:
  /// Announces a user, before the first call of system_of(). Multigrid also shares its set-up, so
  /// the dearest user decides the method.
  void expect(bool mass, int solves) {
    needs_.mass = needs_.mass || mass;
    needs_.repeats = std::max(needs_.repeats, solves);
  }
  /// Allows a rounded factor beyond so many entries, unless the system is kept for other users.
  void round_beyond(double entries) { needs_.most_exact = entries; }
  /// From now on the last system is kept. Otherwise it lasts only while it is in use.
  void keep_last() { keeps_ = true; }

  /// It may belong to another solid with the same unknowns and matrices.
  [[nodiscard]] std::shared_ptr<System> system_of(const std::shared_ptr<const Solid>& solid);

 private:
  System::Needs needs_{.mass = false, .repeats = 0};
  bool keeps_ = false;
  std::shared_ptr<System> last_;
};

/// A system that keeps its solid alive.
[[nodiscard]] std::shared_ptr<System> make_system(std::shared_ptr<const Solid> solid,
                                                  const System::Needs& needs);

}  // namespace fieldcast::fem
