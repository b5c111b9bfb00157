#include "fem/algebra/petsc_inverse.hpp"

#include <limits>
#include <string_view>

#include "fem/algebra/petsc_view.hpp"
#include "fem/algebra/spectrum.hpp"

namespace fieldcast::fem {
namespace {

/// `matrix` is a BlockMatrix or a ConstrainedMatrix, with that many `rows` of blocks on this rank.
OwnedMat to_petsc(const auto& matrix, int rows, const Partition& partition) {
  std::vector<PetscInt> starts{0};
  std::vector<PetscInt> columns;
  std::vector<double> values;
  for (int row = 0; row < 3 * rows; ++row) {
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
  OwnedMat result;
  check(MatCreate(partition.comm(), result.out()));
  check(MatSetSizes(result, 3 * rows, 3 * partition.owned(), PETSC_DETERMINE, PETSC_DETERMINE));
  check(MatSetBlockSize(result, 3));
  check(MatSetType(result, MATAIJ));
  check(MatSeqAIJSetPreallocationCSR(result, starts.data(), columns.data(), values.data()));
  check(MatMPIAIJSetPreallocationCSR(result, starts.data(), columns.data(), values.data()));
  return result;
}

/// The `symmetry` is MAT_SPD or MAT_SYMMETRIC.
OwnedMat to_petsc(const ConstrainedMatrix& matrix, MatOption symmetry = MAT_SPD) {
  auto result = to_petsc(matrix, matrix.rows.rows(), matrix.partition);
  check(MatSetOption(result, symmetry, PETSC_TRUE));
  return result;
}

/// A PETSc preconditioner, which the user's petsc_options can change or replace.
class PetscInverse : public Inverse {
 public:
  PetscInverse(const ConstrainedMatrix& matrix, const auto& configure, MatOption symmetry = MAT_SPD)
      : comm_(matrix.partition.comm()), matrix_(to_petsc(matrix, symmetry)) {
    check(PCCreate(matrix.partition.comm(), preconditioner_.out()));
    check(PCSetOperators(preconditioner_, matrix_, matrix_));
    configure(preconditioner_, matrix_);
    check(PCSetFromOptions(preconditioner_));
    const auto code = PCSetUp(preconditioner_);
    if (code == PETSC_ERR_MAT_CH_ZRPVT) throw NotPositiveDefinite();
    check(code);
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

  [[nodiscard]] PC preconditioner() const { return preconditioner_; }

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

/// PETSc needs orthonormal vectors, and supports may have made some of them linearly dependent.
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

void use_gamg(PC preconditioner, Mat matrix, const Vectors& rigid_motions,
              const Partition& partition) {
  set_default_option("-pc_gamg_coarse_eq_limit", "1500");
  set_default_option("-mg_coarse_sub_pc_factor_shift_type", "positive_definite");
  check(MatSetNearNullSpace(matrix, null_space(rigid_motions, partition)));
  check(PCSetType(preconditioner, PCGAMG));
}

/// MUMPS goes on past negative pivots, and only counts them. Other preconditioners give zero.
PetscInt negative_mumps_pivots(PC preconditioner) {
  PCType type = nullptr;
  check(PCGetType(preconditioner, &type));
  if (std::string_view(type) != PCCHOLESKY) return 0;
  MatSolverType package = nullptr;
  check(PCFactorGetMatSolverType(preconditioner, &package));
  if (std::string_view(package) != MATSOLVERMUMPS) return 0;
  Mat factor = nullptr;
  PetscInt count = 0;
  check(PCFactorGetMatrix(preconditioner, &factor));
  check(MatMumpsGetInfog(factor, 12, &count));
  return count;
}

}  // namespace

void use_factorisation(PC preconditioner, bool positive_definite, const Communicator& ranks) {
  const bool by_cholmod = positive_definite && ranks.alone() && PetscDefined(HAVE_SUITESPARSE) != 0;
  check(PCSetType(preconditioner, positive_definite ? PCCHOLESKY : PCLU));
  check(PCFactorSetMatSolverType(preconditioner, by_cholmod ? MATSOLVERCHOLMOD : MATSOLVERMUMPS));
}

std::unique_ptr<Inverse> petsc_cholesky(const ConstrainedMatrix& matrix) {
  // MUMPS's estimate of its workspace is often short when it runs on several ranks.
  set_default_option("-mat_mumps_icntl_14", "50");
  set_default_option("-mat_cholmod_print", "0");
  auto inverse = std::make_unique<PetscInverse>(matrix, [&](PC preconditioner, Mat) {
    use_factorisation(preconditioner, true, matrix.partition);
  });
  if (negative_mumps_pivots(inverse->preconditioner()) > 0) throw NotPositiveDefinite();
  return inverse;
}

std::unique_ptr<Inverse> petsc_multigrid(const ConstrainedMatrix& matrix,
                                         const Vectors& rigid_motions) {
  return std::make_unique<PetscInverse>(matrix, [&](PC preconditioner, Mat petsc_matrix) {
    use_gamg(preconditioner, petsc_matrix, rigid_motions, matrix.partition);
  });
}

std::unique_ptr<Inverse> petsc_two_level(const ConstrainedMatrix& fine, const BlockMatrix& up,
                                         const ConstrainedMatrix& coarse,
                                         const Vectors& coarse_rigid_motions) {
  set_default_option("-fine_mg_levels_pc_type", "pbjacobi");
  return std::make_unique<PetscInverse>(fine, [&](PC cycle, Mat) {
    const BlockMatrix own = up.slice(fine.partition.first(), fine.partition.last());
    check(PCSetOptionsPrefix(cycle, "fine_"));
    check(PCSetType(cycle, PCMG));
    check(PCMGSetLevels(cycle, 2, nullptr));
    check(PCMGSetInterpolation(cycle, 1, to_petsc(own, own.rows(), coarse.partition)));

    const OwnedMat coarse_matrix = to_petsc(coarse);
    KSP coarse_solver = nullptr;
    PC preconditioner = nullptr;
    check(PCMGGetCoarseSolve(cycle, &coarse_solver));
    check(KSPSetOperators(coarse_solver, coarse_matrix, coarse_matrix));
    check(KSPSetOptionsPrefix(coarse_solver, nullptr));
    check(KSPGetPC(coarse_solver, &preconditioner));
    use_gamg(preconditioner, coarse_matrix, coarse_rigid_motions, coarse.partition);
  });
}

int negative_eigenvalues(const Operator& matrix) {
  const auto& partition = matrix.partition();
  // ScaLAPACK would factorise the last front without counting its pivots.
  set_default_option("-inertia_mat_mumps_icntl_13", "1");
  set_default_option("-inertia_mat_mumps_icntl_14", "100");
  const auto use_ldlt = [](PC preconditioner, Mat) {
    check(PCSetOptionsPrefix(preconditioner, "inertia_"));
    check(PCSetType(preconditioner, PCCHOLESKY));
    check(PCFactorSetMatSolverType(preconditioner, MATSOLVERMUMPS));
  };
  PetscInverse sparse({matrix.rows(), partition}, use_ldlt, MAT_SYMMETRIC);
  Mat factor = nullptr;
  PetscInt negative = 0;
  check(PCFactorGetMatrix(sparse.preconditioner(), &factor));
  check(MatGetInertia(factor, &negative, nullptr, nullptr));

  // Haynsworth's formula adds the low-rank terms, with columns U and signs s, from s + Uᵀ S⁻¹ U.
  Vectors columns(3 * partition.owned(), 0);
  Eigen::VectorXd signs;
  for (const auto& term : matrix.low_rank().terms) {
    columns.conservativeResize(Eigen::NoChange, columns.cols() + term.signs.size());
    columns.rightCols(term.signs.size()) = term.columns.share(partition);
    signs.conservativeResize(columns.cols());
    signs.tail(term.signs.size()) = term.signs;
  }
  if (signs.size() == 0) return static_cast<int>(negative);
  Vectors responses;
  sparse.apply(columns, responses);
  Eigen::MatrixXd capacitance = inner_products(columns, responses, partition);
  const Eigen::VectorXd scales = (capacitance.diagonal().array().abs() + 1).rsqrt();
  capacitance.diagonal() += signs;
  const auto values = spectrum_of(scales.asDiagonal() * capacitance * scales.asDiagonal()).values;
  return static_cast<int>(negative + (values.array() > 0).count() - (signs.array() > 0).count());
}

}  // namespace fieldcast::fem
