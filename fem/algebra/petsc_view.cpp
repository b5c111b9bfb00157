#include "fem/algebra/petsc_view.hpp"

namespace fieldcast::fem {
namespace {

PetscErrorCode apply_map(Mat matrix, Vec x, Vec y) {
  const LinearMap* map = nullptr;
  const double* in = nullptr;
  double* out = nullptr;
  PetscInt size = 0;
  PetscFunctionBeginUser;
  PetscCall(MatShellGetContext(matrix, &map));
  PetscCall(VecGetLocalSize(x, &size));
  PetscCall(VecGetArrayRead(x, &in));
  PetscCall(VecGetArrayWrite(y, &out));
  try {
    Vectors result;
    (*map)(Vectors::Map(in, size, 1), result);
    Vectors::Map(out, size, 1) = result;
  } catch (const std::exception& error) {
    SETERRQ(PETSC_COMM_SELF, PETSC_ERR_LIB, "%s", error.what());
  }
  PetscCall(VecRestoreArrayWrite(y, &out));
  PetscCall(VecRestoreArrayRead(x, &in));
  PetscFunctionReturn(PetscErrorCode{});
}

}  // namespace

OwnedMat as_mat(const Partition& partition, const LinearMap& map) {
  OwnedMat shell;
  const PetscInt owned = 3 * partition.owned();
  check(MatCreateShell(partition.comm(), owned, owned, PETSC_DETERMINE, PETSC_DETERMINE,
                       const_cast<LinearMap*>(&map), shell.out()));
  check(MatShellSetOperation(shell, MATOP_MULT, reinterpret_cast<void (*)()>(apply_map)));
  return shell;
}

}  // namespace fieldcast::fem
