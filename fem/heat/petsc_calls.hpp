#pragma once

#include <algorithm>
#include <exception>
#include <span>

#include "fem/algebra/petsc.hpp"

namespace fieldcast::fem::heat {

/// Copies this rank's part of a vector to the start of `values`.
inline void copy_from(Vec vector, std::span<double> values) {
  PetscInt size = 0;
  const double* array = nullptr;
  check(VecGetLocalSize(vector, &size));
  check(VecGetArrayRead(vector, &array));
  std::copy_n(array, size, values.begin());
  check(VecRestoreArrayRead(vector, &array));
}

/// Fills this rank's part of a vector from the start of `values`.
inline void copy_to(Vec vector, std::span<const double> values) {
  PetscInt size = 0;
  double* array = nullptr;
  check(VecGetLocalSize(vector, &size));
  check(VecGetArrayWrite(vector, &array));
  std::copy_n(values.begin(), size, array);
  check(VecRestoreArrayWrite(vector, &array));
}

/// Keeps exceptions from passing through PETSc's C code. After a callback has thrown, later ones
/// do nothing, and the exception is thrown again once PETSc has returned.
class CallbackGuard {
 public:
  PetscErrorCode run(const auto& callback) noexcept {
    try {
      if (!failed()) callback();
    } catch (...) {
      failure_ = std::current_exception();
    }
    return {};
  }

  [[nodiscard]] bool failed() const { return failure_ != nullptr; }

  /// Takes the return code of the PETSc function that made the callbacks.
  void finish(PetscErrorCode code) {
    if (failed()) std::rethrow_exception(std::exchange(failure_, nullptr));
    check(code);
  }

 private:
  std::exception_ptr failure_;
};

}  // namespace fieldcast::fem::heat
