#include "fem/algebra/smoother.hpp"

#include <Eigen/LU>

#include <utility>
#include "fem/algebra/inverse.hpp"
#include "fem/algebra/spectrum.hpp"

namespace fieldcast::fem {
namespace {

template <typename Values>
Values left_over(const Singles& loads, int node, int column, const Values& product) {
  auto rest = Values::load(loads, node, column);
  rest.add(-1, product);
  return rest;
}

}  // namespace

std::vector<SingleBlock> in_single_precision(const std::vector<Block>& blocks) {
  std::vector<SingleBlock> result;
  result.reserve(blocks.size());
  for (const auto& block : blocks) result.emplace_back(block.cast<float>());
  return result;
}

Smoother::Smoother(const Operator& matrix, int degree)
    : matrix_(matrix), degree_(degree), entries_(in_single_precision(matrix.rows().blocks)) {
  const ConstrainedMatrix constrained{matrix.rows(), matrix.partition()};
  for (int row = 0; row < matrix.rows().rows(); ++row)
    constrained.for_each(row, [&](int column, const Block& block) {
      if (column == matrix.partition().first() + row)
        jacobi_.emplace_back(block.inverse().cast<float>());
    });
  largest_ = largest_eigenvalue();
}

void Smoother::residual(const Singles& loads, const Singles& x, Singles& result) const {
  matrix_.stream(entries_, x, [&](int node, int column, const auto& product) {
    left_over(loads, node, column, product).store(result, node, column);
  });
}

/// `to` = `factor` × the diagonal's inverse × `from`.
void Smoother::relax(float factor, const Singles& from, Singles& to) const {
  for_each_run(from.cols(), [&](auto width, int column) {
    for (int node = 0; node < std::ssize(jacobi_); ++node) {
      NodeValues<float, width> step{};
      step.add(factor * jacobi_[node], step.load(from, node, column));
      step.store(to, node, column);
    }
  });
}

// Chebyshev's three-term recurrence, which overwrites the iterate before last.
void Smoother::smooth(const Singles& loads, Singles& x, Singles& spare, bool from_zero) const {
  const double top = 1.1 * largest_;  // Lanczos underestimates it.
  const double bottom = top / (5 * degree_);
  const double centre = (top + bottom) / 2;
  const double radius = (top - bottom) / 2;
  double rho = radius / centre;
  if (from_zero) relax(static_cast<float>(1 / centre), loads, x);
  for (int step = from_zero ? 1 : 0; step < degree_; ++step) {
    const double last_rho = step == 0 ? 0 : std::exchange(rho, 1 / (2 * centre / radius - rho));
    const auto momentum = static_cast<float>(rho * last_rho);
    const auto gain = static_cast<float>(step == 0 ? 1 / centre : 2 * rho / radius);
    const bool has_previous = step > (from_zero ? 1 : 0);
    matrix_.stream(entries_, x, [&]<typename Values>(int node, int column, const Values& product) {
      Values next{};
      next.add(1 + momentum, Values::load(x, node, column));
      if (has_previous) next.add(-momentum, Values::load(spare, node, column));
      next.add(gain * jacobi_[node], left_over(loads, node, column, product));
      next.store(spare, node, column);
    });
    x.swap(spare);
  }
}

/// A Lanczos estimate for the Jacobi-preconditioned matrix.
double Smoother::largest_eigenvalue() const {
  constexpr int most_steps = 10;
  const auto& partition = matrix_.partition();
  const auto dot = [&](const Singles& a, const Singles& b) {
    return partition.sum(a.cast<double>().cwiseProduct(b.cast<double>()).sum());
  };
  const auto multiply = [&](const Singles& x) {
    Singles y(x.rows(), 1);
    matrix_.stream(entries_, x,
                   [&](int node, int column, const auto& sum) { sum.store(y, node, column); });
    return y;
  };
  Singles v = multiply(partition.noise(1).cast<float>());
  Singles before = Singles::Zero(v.rows(), 1);
  Singles z = before;
  Eigen::MatrixXd tridiagonal = Eigen::MatrixXd::Zero(most_steps, most_steps);
  for (int step = 0; step < most_steps; ++step) {
    relax(1, v, z);
    const double norm = std::sqrt(dot(v, z));
    if (!(norm > (step > 0 ? 1e-4 : 0))) break;
    if (step > 0) tridiagonal(step, step - 1) = norm;
    v /= static_cast<float>(norm);
    z /= static_cast<float>(norm);
    const Singles product = multiply(z);
    const double alpha = tridiagonal(step, step) = dot(product, z);
    before =
        product - static_cast<float>(alpha) * v - static_cast<float>(step > 0 ? norm : 0) * before;
    before.swap(v);
  }
  return spectrum_of(tridiagonal).values.maxCoeff();
}

}  // namespace fieldcast::fem
