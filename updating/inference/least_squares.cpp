#include <unsupported/Eigen/LevenbergMarquardt>

#include "updating/inference/misfit.hpp"

namespace fieldcast::updating {
namespace {

/// MINPACK scales its first step and its stopping test by the norm of the variables. This offset
/// keeps each variable near one, and so away from zero.
constexpr double origin = 1;

Vector point_of(const Vector& variables) {
  return (variables.array() - origin).cwiseMax(0).cwiseMin(1);
}

/// The least-squares problem for MINPACK. MINPACK has no bounds, so steps are clipped to them, and
/// a parameter at an active bound gets a zero Jacobian column.
class Squares : public Eigen::DenseFunctor<double> {
 public:
  Squares(Misfit& misfit, const Parameters& parameters, const Vector& start, double tolerance)
      : DenseFunctor(static_cast<int>(parameters.size()),
                     static_cast<int>(parameters.size() + std::ssize(misfit.noise.data))),
        misfit_(misfit),
        parameters_(parameters),
        tolerance_(tolerance),
        start_(start) {}

  int operator()(const Vector& variables, Vector& terms) {
    constexpr double repellent = 1e30;
    tried_.point = tried_.point.size() == 0 ? start_ : point_of(variables);
    tried_.residuals = misfit_.residuals({&tried_.point, 1})[0];
    if (tried_.residuals.size() == 0) {
      if (best.point.size() == 0)
        throw WorkError(
            "the model fails where the search starts. Check it with `fieldcast solve`.");
      terms.setConstant(repellent);
      return 0;
    }
    terms = terms_of(tried_);
    tried_.cost = terms.squaredNorm();
    if (best.point.size() == 0 || tried_.cost < best.cost) best = tried_;
    return 0;
  }

  /// The Jacobian. Returns -1, which ends the search, if the Gauss-Newton step would gain too
  /// little.
  int df(const Vector& /*variables*/, Matrix& jacobian) {
    find_slopes();
    const auto count = parameters_.size();
    jacobian.setZero();
    jacobian.topRows(values() - count) = misfit_.noise.whiten(best.slopes);
    const Vector terms = terms_of(best);
    Vector gradient(count);
    for (Eigen::Index i = 0; i < count; ++i) {
      const double fraction = best.point[i];
      jacobian(values() - count + i, i) = parameters_.pull(i, fraction).slope;
      gradient[i] = jacobian.col(i).dot(terms);
      if ((fraction > 0 || gradient[i] < 0) && (fraction < 1 || gradient[i] > 0)) continue;
      jacobian.col(i).setZero();
      gradient[i] = 0;
    }
    const Matrix inverse = covariance_of(jacobian, Vector::Constant(count, 1e-6));
    return gradient.dot(inverse.lazyProduct(gradient)) < tolerance_ * (1 + best.cost) ? -1 : 0;
  }

  void find_slopes() {
    if (best.slopes.size() == 0) best.slopes = misfit_.slopes(best.point, best.residuals);
  }

  Solution best;

 private:
  [[nodiscard]] Vector terms_of(const Solution& solution) const {
    Vector terms(values());
    terms.head(solution.residuals.size()) = misfit_.noise.whiten(solution.residuals);
    for (Eigen::Index i = 0; i < inputs(); ++i)
      terms[solution.residuals.size() + i] = parameters_.pull(i, solution.point[i]).residual;
    return terms;
  }

  Misfit& misfit_;
  const Parameters& parameters_;
  double tolerance_;
  const Vector& start_;
  Solution tried_;
};

}  // namespace

Solution minimise(Misfit& misfit, const Parameters& parameters, const Vector& start,
                  double tolerance) {
  namespace status = Eigen::LevenbergMarquardtSpace;
  Squares squares(misfit, parameters, start, tolerance);
  Eigen::LevenbergMarquardt<Squares> method(squares);
  method.setExternalScaling(true);
  method.diag().setOnes(parameters.size());
  method.setFactor(0.3);
  method.setXtol(misfit.cheap() ? 1e-7 : 3e-5);
  method.setFtol(tolerance / 10);
  method.setMaxfev(misfit.cheap() ? 200 : 50);

  Vector variables = start.array() + origin;
  auto state = method.minimizeInit(variables);
  while (state == status::NotStarted || state == status::Running) {
    state = method.minimizeOneStep(variables);
    variables = squares.best.point.array() + origin;
  }
  squares.find_slopes();
  squares.best.settled = state != status::TooManyFunctionEvaluation;
  return squares.best;
}

}  // namespace fieldcast::updating
