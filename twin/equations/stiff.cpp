#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunmatrix/sunmatrix_dense.h>
#include <sunmatrix/sunmatrix_sparse.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>
#include <utility>

#include "core/error.hpp"
#include "twin/equations/integrator.hpp"
#include "twin/equations/sparse_solver.hpp"

// SUNDIALS 7 names MPI's null communicator, and its archive is linked without MPI.
#ifdef OPEN_MPI
#pragma weak ompi_mpi_comm_null
#endif

namespace fieldcast::twin {
namespace {

void require(bool succeeded) {
  if (!succeeded) throw WorkError("SUNDIALS could not be set up. Is memory short?");
}

/// A context and CVODE's memory in it, which print no errors. The memory is null if it is short.
void* create_quiet_cvode(SUNContext& context) {
#if SUNDIALS_VERSION_MAJOR >= 7
  if (SUNContext_Create(SUN_COMM_NULL, &context) != 0) return nullptr;
  SUNContext_ClearErrHandlers(context);
  SUNLogger logger = nullptr;
  SUNContext_GetLogger(context, &logger);
  SUNLogger_SetWarningFilename(logger, "/dev/null");
  return CVodeCreate(CV_BDF, context);
#else
  if (SUNContext_Create(nullptr, &context) != 0) return nullptr;
  void* memory = CVodeCreate(CV_BDF, context);
  if (memory != nullptr) CVodeSetErrFile(memory, nullptr);
  return memory;
#endif
}

/// What CVODE allocates for one size of problem.
struct Cvode {
  Cvode(sunindextype size, const Sparsity* pattern) : sparsity(pattern) {
    memory = create_quiet_cvode(context);
    if (memory == nullptr) return;
    point = N_VNew_Serial(size, context);
    matrix = sparsity != nullptr
                 ? SUNSparseMatrix(size, size, std::ssize(sparsity->rows), CSC_MAT, context)
                 : SUNDenseMatrix(size, size, context);
    if (point == nullptr || matrix == nullptr) return;
    solver =
        sparsity != nullptr ? make_sparse_solver(context) : SUNLinSol_Dense(point, matrix, context);
  }
  Cvode(const Cvode&) = delete;
  Cvode& operator=(const Cvode&) = delete;
  ~Cvode() {
    CVodeFree(&memory);
    SUNLinSolFree(solver);
    SUNMatDestroy(matrix);
    N_VDestroy(point);
    SUNContext_Free(&context);
  }

  const Sparsity* sparsity;
  SUNContext context = nullptr;
  N_Vector point = nullptr;
  SUNMatrix matrix = nullptr;
  SUNLinearSolver solver = nullptr;
  void* memory = nullptr;
};

std::span<double> values_of(N_Vector vector) {
  return {NV_DATA_S(vector), static_cast<std::size_t>(NV_LENGTH_S(vector))};
}

/// CVODE's memory cannot be copied. So it starts afresh now and then, and a copy repeats the steps
/// since.
class Stiff final : public Integrator {
 public:
  Stiff(Rates& rates, Solver solver) : rates_(rates), solver_(std::move(solver)) {}

  [[nodiscard]] std::unique_ptr<Integrator> copy(Rates& rates) const override {
    auto twin = std::make_unique<Stiff>(rates, solver_);
    if (!cvode_) return twin;
    const auto guesses = std::exchange(rates.guesses, first_guesses_);
    twin->restart(first_time_, first_point_, true);
    for (const double limit : limits_) static_cast<void>(twin->step(limit));
    rates.guesses = guesses;
    twin->evaluations = evaluations;
    return twin;
  }

  void restart(double t, std::span<const double> y, bool /*is_new_mode*/) override {
    from = to = first_time_ = t;
    first_point_.assign(y.begin(), y.end());
    first_guesses_ = rates_.guesses;
    end_ = first_point_;
    limits_.clear();
    // A new one each time: CVodeReInit keeps a Jacobian, on which a copy could not draw.
    cvode_ = std::make_unique<Cvode>(std::ssize(y), rates_.sparsity());
    void* memory = cvode_->memory;
    require(memory != nullptr);
    std::ranges::copy(y, values_of(cvode_->point).begin());
    require(cvode_->solver != nullptr && CVodeInit(memory, slopes_for, t, cvode_->point) == 0 &&
            CVodeSetUserData(memory, this) == 0 &&
            CVodeSStolerances(memory, solver_.relative_tolerance, solver_.absolute_tolerance) ==
                0 &&
            CVodeSetLinearSolver(memory, cvode_->solver, cvode_->matrix) == 0 &&
            (cvode_->sparsity == nullptr || CVodeSetJacFn(memory, sparse_jacobian) == 0) &&
            CVodeSetMaxErrTestFails(memory, 30) == 0 && CVodeSetMaxConvFails(memory, 30) == 0);
  }

  bool step(double limit) override {
    if (limits_.size() == 5000) restart(to, std::vector(end_), false);
    limits_.push_back(limit);
    from = to;
    // CVODE refuses a gap of a few rounding errors.
    if (limit - from <= 1e-13 * std::abs(from)) {
      restart(limit, std::vector(end_), false);
      return true;
    }
    CVodeSetStopTime(cvode_->memory, std::min(limit, 1e300));
    // At the first step, `towards` only gives the scale of time.
    const double towards = std::min(limit, limits_.size() == 1 ? from + time_scale() : 1e300);
    const int outcome = CVode(cvode_->memory, towards, cvode_->point, &to, CV_ONE_STEP);
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    if (outcome < 0 || !(to > from)) return false;
    std::ranges::copy(values_of(cvode_->point), end_.begin());
    rates_.settle(to, end_);
    return true;
  }

  void interpolate(double t, std::span<double> y) const override {
    const bool is_inside =
        t < to && CVodeGetDky(cvode_->memory, t, 0, cvode_->point) == 0 && !limits_.empty();
    std::ranges::copy(is_inside ? std::span<const double>(values_of(cvode_->point)) : end_,
                      y.begin());
  }

  [[nodiscard]] bool is_implicit() const override { return true; }

 private:
  [[nodiscard]] double time_scale() {
    std::vector<double> slopes(end_.size());
    ++evaluations;
    rates_.rates(from, end_, slopes);
    return std::max(std::min(100 * first_step_length(end_, slopes, solver_), 1e30),
                    1e-6 * std::abs(from));
  }

  /// No exception may cross CVODE. A positive result makes it try a shorter step.
  static int slopes_for(double t, N_Vector y, N_Vector slopes, void* user) {
    auto& self = *static_cast<Stiff*>(user);
    try {
      ++self.evaluations;
      self.rates_.rates(t, values_of(y), values_of(slopes));
    } catch (...) {
      self.error_ = std::current_exception();
      return -1;
    }
    return std::ranges::all_of(values_of(slopes), [](double x) { return std::isfinite(x); }) ? 0
                                                                                             : 1;
  }

  /// By forward differences, of the lengths that CVODE takes for a dense one.
  static int sparse_jacobian(double t, N_Vector y, N_Vector slopes, SUNMatrix jacobian, void* user,
                             N_Vector moved, N_Vector moved_slopes, N_Vector weights) {
    constexpr double rounding = std::numeric_limits<double>::epsilon();
    const Cvode& cvode = *static_cast<Stiff*>(user)->cvode_;
    const auto& [starts, rows, groups] = *cvode.sparsity;
    std::ranges::copy(starts, SM_INDEXPTRS_S(jacobian));
    std::ranges::copy(rows, SM_INDEXVALS_S(jacobian));
    double step = 0;
    CVodeGetCurrentStep(cvode.memory, &step);
    CVodeGetErrWeights(cvode.memory, weights);
    const auto at = values_of(y);
    const double speed = N_VWrmsNorm(slopes, weights);
    const double least =
        speed > 0 ? 1000 * rounding * std::abs(step) * static_cast<double>(at.size()) * speed : 1;
    for (const auto& group : groups) {
      std::ranges::copy(at, NV_DATA_S(moved));
      for (const int j : group)
        NV_Ith_S(moved, j) +=
            std::max(std::sqrt(rounding) * std::abs(at[j]), least / NV_Ith_S(weights, j));
      if (const int outcome = slopes_for(t, moved, moved_slopes, user)) return outcome;
      for (const int j : group)
        for (auto entry = starts[j]; entry < starts[j + 1]; ++entry) SM_DATA_S(jacobian)
      [entry] = (NV_Ith_S(moved_slopes, rows[entry]) - NV_Ith_S(slopes, rows[entry])) /
                (NV_Ith_S(moved, j) - at[j]);
    }
    return 0;
  }

  Rates& rates_;
  Solver solver_;
  std::unique_ptr<Cvode> cvode_;
  std::exception_ptr error_;
  std::vector<double> end_;
  double first_time_ = 0;
  std::vector<double> first_point_;
  std::vector<double> first_guesses_;
  std::vector<double> limits_;  ///< Of each step since the start.
};

}  // namespace

std::unique_ptr<Integrator> make_stiff(Rates& rates, const Solver& solver) {
  return std::make_unique<Stiff>(rates, solver);
}

}  // namespace fieldcast::twin
