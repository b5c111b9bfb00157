#pragma once

#include <petscksp.h>

#include <utility>

#include "core/error.hpp"

namespace fieldcast::fem {

/// Turns a PETSc or SLEPc error code into a WorkError.
inline void check(PetscErrorCode code) {
  if (code == 0) return;
  const char* kind = nullptr;
  char* detail = nullptr;
  PetscErrorMessage(code, &kind, &detail);
  throw WorkError("PETSc failed: {} {}", kind != nullptr ? kind : "",
                  detail != nullptr ? detail : "");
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
  ~Owned() { destroy(&handle_); }

  operator Handle() const { return handle_; }
  /// For the PETSc function that creates the object.
  Handle* out() { return &handle_; }

 private:
  Handle handle_ = nullptr;
};

using OwnedVec = Owned<Vec, VecDestroy>;
using OwnedMat = Owned<Mat, MatDestroy>;
using OwnedKsp = Owned<KSP, KSPDestroy>;

}  // namespace fieldcast::fem
