#include "twin/equations/dense.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace fieldcast::twin {
namespace {

double length_of(std::span<const double> values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
}

}  // namespace

std::vector<double> jacobian(const VectorFunction& function, std::span<const double> at,
                             std::span<const double> values) {
  const auto size = at.size();
  std::vector<double> matrix(size * size);
  std::vector<double> moved(at.begin(), at.end());
  for (std::size_t j = 0; j < size; ++j) {
    const std::span column(&matrix[j * size], size);
    // Near zero a value gives no scale, so the nudge grows until its effect shows above rounding.
    double nudge = 1.5e-8 * std::max(std::abs(at[j]), 1e-4);
    for (bool shows = false; !shows; nudge *= 100) {
      moved[j] = at[j] + nudge;
      function(moved, column);
      if (!std::isfinite(length_of(column))) {  // At the edge of a domain.
        moved[j] = at[j] - nudge;
        function(moved, column);
      }
      shows = nudge > 1e-8 * std::max(std::abs(at[j]), 1e2);
      for (std::size_t i = 0; i < size; ++i) {
        shows = shows || std::abs(column[i] - values[i]) > 1e-11 * std::abs(values[i]);
        column[i] = (column[i] - values[i]) / (moved[j] - at[j]);
      }
    }
    moved[j] = at[j];
  }
  return matrix;
}

bool solve_linear(std::vector<double> matrix, std::span<double> right) {
  const auto size = std::ssize(right);
  Eigen::Map<Eigen::MatrixXd> scaled(matrix.data(), size, size);
  Eigen::Map<Eigen::VectorXd> vector(right.data(), size);
  // Equations and unknowns come in any units, and only once those are scaled away does rank show.
  Eigen::VectorXd units(size);
  for (Eigen::Index i = 0; i < size; ++i) {
    const double largest = scaled.row(i).cwiseAbs().maxCoeff();
    scaled.row(i) /= largest;
    vector[i] /= largest;
  }
  for (Eigen::Index j = 0; j < size; ++j)
    scaled.col(j) /= units[j] = scaled.col(j).cwiseAbs().maxCoeff();
  if (!scaled.allFinite()) return false;
  const Eigen::FullPivLU<Eigen::MatrixXd> factors(scaled);
  if (!factors.isInvertible()) return false;
  const Eigen::VectorXd solution = factors.solve(vector);
  vector = solution.cwiseQuotient(units);
  return true;
}

std::vector<std::complex<double>> eigenvalues(const std::vector<double>& matrix, std::size_t size) {
  if (size == 0 || !std::isfinite(length_of(matrix))) return {};
  if (size == 1) return {matrix[0]};
  const auto rows = static_cast<Eigen::Index>(size);
  const Eigen::MatrixXd copy = Eigen::Map<const Eigen::MatrixXd>(matrix.data(), rows, rows);
  const Eigen::EigenSolver<Eigen::MatrixXd> solver(copy, false);
  if (solver.info() != Eigen::Success) return {};
  return {solver.eigenvalues().begin(), solver.eigenvalues().end()};
}

Root find_root(const VectorFunction& residuals, std::span<double> unknowns) {
  const auto size = unknowns.size();
  std::vector<double> values(size);
  std::vector<double> trial(size);
  std::vector<double> step;
  const auto is_below = [&](double relative, double absolute) {
    for (std::size_t i = 0; i < size; ++i)
      if (!(std::abs(step[i]) <= relative * std::abs(unknowns[i]) + absolute)) return false;
    return true;
  };
  residuals(unknowns, values);
  for (int iteration = 0; iteration < 200; ++iteration) {
    const double before = length_of(values);
    if (before == 0) return Root::found;
    if (!std::isfinite(before)) return Root::not_found;
    step = values;
    if (!solve_linear(jacobian(residuals, unknowns, values), step)) return Root::singular;
    const bool is_last = is_below(1e-10, 1e-300);
    for (double share = 1;; share /= 2) {
      for (std::size_t i = 0; i < size; ++i) trial[i] = unknowns[i] - share * step[i];
      if (is_last) break;
      residuals(trial, values);
      if (length_of(values) < before) break;
      if (is_below(1e-8, 1e-10)) return Root::found;  // Only rounding error is left.
      if (share < 1e-12) return Root::not_found;
    }
    std::ranges::copy(trial, unknowns.begin());
    if (is_last) return Root::found;
  }
  return Root::not_found;
}

}  // namespace fieldcast::twin
