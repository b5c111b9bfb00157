#pragma once

#include <petscksp.h>

#include <string>
#include <utility>

#include "core/error.hpp"

namespace fieldcast::fem {

/// The message of PETSc's last error, which the Session's error handler stores here.
inline std::string petsc_complaint;

/// Turns a PETSc or SLEPc error code into a WorkError.
inline void check(PetscErrorCode code) {
  if (code == 0) return;
  const char* kind = nullptr;
  static_cast<void>(PetscErrorMessage(code, &kind, nullptr));
  throw WorkError("PETSc failed: {} {}", kind != nullptr ? kind : "",
                  std::exchange(petsc_complaint, ""));
}

/// Owns a PETSc object. Destroying it is collective, and must happen before the Session ends.
template <typename Handle, PetscErrorCode (*destroy)(Handle*)>
class Owned {
 public:
  Owned() = default;
  Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() { static_cast<void>(destroy(&handle_)); }

  operator Handle() const { return handle_; }
  /// The output argument for the PETSc function that creates the object.
  Handle* out() { return &handle_; }

 private:
  Handle handle_ = nullptr;
};

using OwnedVec = Owned<Vec, VecDestroy>;
using OwnedMat = Owned<Mat, MatDestroy>;
using OwnedKsp = Owned<KSP, KSPDestroy>;

}  // namespace fieldcast::fem
