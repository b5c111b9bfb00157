#include <limits>

#include "fem/algebra/inverse.hpp"
#include "fem/algebra/petsc_view.hpp"

namespace fieldcast::fem {
namespace {

OwnedMat to_petsc(const Grounded& matrix) {
  std::vector<PetscInt> starts{0};
  std::vector<PetscInt> columns;
  std::vector<double> values;
  columns.reserve(9 * matrix.rows.blocks.size());
  values.reserve(columns.capacity());
  for (int row = 0; row < 3 * matrix.rows.rows(); ++row) {
    matrix.for_each(row / 3, [&](int node, const Block& block) {
      for (int j = 0; j < 3; ++j) {
        columns.push_back(3 * node + j);
        values.push_back(block(row % 3, j));
      }
    });
    if (values.size() > static_cast<std::size_t>(std::numeric_limits<PetscInt>::max()))
      throw WorkError("the model is too large for this PETSc's indices. Use more ranks.");
    starts.push_back(static_cast<PetscInt>(values.size()));
  }
  const PetscInt owned = 3 * matrix.partition.owned();
  OwnedMat result;
  check(MatCreate(matrix.partition.comm(), result.out()));
  check(MatSetSizes(result, owned, owned, PETSC_DETERMINE, PETSC_DETERMINE));
  check(MatSetBlockSize(result, 3));
  check(MatSetType(result, MATAIJ));
  check(MatSeqAIJSetPreallocationCSR(result, starts.data(), columns.data(), values.data()));
  check(MatMPIAIJSetPreallocationCSR(result, starts.data(), columns.data(), values.data()));
  check(MatSetOption(result, MAT_SPD, PETSC_TRUE));
  return result;
}

/// A preconditioner of PETSc's, which its options can change or replace.
class PetscInverse : public Inverse {
 public:
  PetscInverse(const Grounded& matrix, const auto& configure)
      : comm_(matrix.partition.comm()), matrix_(to_petsc(matrix)) {
    check(PCCreate(matrix.partition.comm(), preconditioner_.out()));
    check(PCSetOperators(preconditioner_, matrix_, matrix_));
    configure(preconditioner_, matrix_);
    check(PCSetFromOptions(preconditioner_));
    check(PCSetUp(preconditioner_));
    PCFailedReason reason = PC_NOERROR;
    check(PCGetFailedReason(preconditioner_, &reason));
    if (matrix.partition.sum(reason == PC_FACTOR_NUMERIC_ZEROPIVOT ? 1 : 0) > 0)
      throw NotPositiveDefinite();
    if (matrix.partition.sum(reason != PC_NOERROR ? 1 : 0) > 0)
      throw WorkError(
          "PETSc could not set up its solver ({}). Use more memory or another "
          "solver.method.",
          PCFailedReasons[reason]);
  }

  void apply(const Vectors& loads, Vectors& result) override {
    Eigen::MatrixXd in = loads;
    Eigen::MatrixXd out(in.rows(), in.cols());
    if (in.cols() == 1)
      check(PCApply(preconditioner_, as_vec(comm_, in), as_vec(comm_, out)));
    else
      check(PCMatApply(preconditioner_, as_mat(comm_, in), as_mat(comm_, out)));
    result = out;
  }

 private:
  static OwnedMat as_mat(MPI_Comm comm, Eigen::MatrixXd& columns) {
    OwnedMat view;
    check(MatCreateDense(comm, static_cast<PetscInt>(columns.rows()), PETSC_DECIDE, PETSC_DETERMINE,
                         static_cast<PetscInt>(columns.cols()), columns.data(), view.out()));
    return view;
  }

  MPI_Comm comm_;
  OwnedMat matrix_;
  Owned<PC, PCDestroy> preconditioner_;
};

/// PETSc wants the vectors orthonormal, and supports may have made some depend on the others.
Owned<MatNullSpace, MatNullSpaceDestroy> null_space(Eigen::MatrixXd basis,
                                                    const Partition& partition) {
  std::vector<OwnedVec> kept;
  for (int j = 0; j < basis.cols(); ++j) {
    const double before = partition.sum(basis.col(j).squaredNorm());
    for (int i = 0; i < j; ++i)
      basis.col(j) -= partition.sum(basis.col(i).dot(basis.col(j))) * basis.col(i);
    const double after = partition.sum(basis.col(j).squaredNorm());
    const bool independent = after > 1e-16 * before;
    basis.col(j) *= independent ? 1 / std::sqrt(after) : 0;
    if (!independent) continue;
    const auto view = as_vec(partition.comm(), basis.col(j));
    check(VecDuplicate(view, kept.emplace_back().out()));
    check(VecCopy(view, kept.back()));
  }
  const std::vector<Vec> handles(kept.begin(), kept.end());
  Owned<MatNullSpace, MatNullSpaceDestroy> space;
  check(MatNullSpaceCreate(partition.comm(), PETSC_FALSE, static_cast<PetscInt>(handles.size()),
                           handles.data(), space.out()));
  return space;
}

void set_default_option(const char* name, const char* value) {
  PetscBool given = PETSC_FALSE;
  check(PetscOptionsHasName(nullptr, nullptr, name, &given));
  if (given == PETSC_FALSE) check(PetscOptionsSetValue(nullptr, name, value));
}

}  // namespace

std::unique_ptr<Inverse> distributed_cholesky(const Grounded& matrix) {
  // MUMPS's estimate of its workspace is often short when it runs on several ranks.
  set_default_option("-mat_mumps_icntl_14", "50");
  return std::make_unique<PetscInverse>(matrix, [](PC preconditioner, Mat) {
    check(PCSetType(preconditioner, PCCHOLESKY));
    check(PCFactorSetMatSolverType(preconditioner, MATSOLVERMUMPS));
  });
}

std::unique_ptr<Inverse> petsc_multigrid(const Grounded& matrix, const Vectors& rigid_motions) {
  set_default_option("-pc_gamg_coarse_eq_limit", "1500");
  set_default_option("-mg_coarse_sub_pc_factor_shift_type", "positive_definite");
  return std::make_unique<PetscInverse>(matrix, [&](PC preconditioner, Mat petsc_matrix) {
    check(MatSetNearNullSpace(petsc_matrix, null_space(rigid_motions, matrix.partition)));
    check(PCSetType(preconditioner, PCGAMG));
  });
}

}  // namespace fieldcast::fem
