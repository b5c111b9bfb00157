#include <Eigen/Eigenvalues>
#include <Eigen/LU>

#include "fem/algebra/inverse.hpp"

namespace fieldcast::fem {
namespace {

using Singles = VectorsOf<float>;
using SingleBlock = Eigen::Matrix<float, 3, 3, Eigen::RowMajor>;

double tune(const char* name, double value) { return getenv(name) ? atof(getenv(name)) : value; }

std::vector<SingleBlock> in_single_precision(const std::vector<Block>& blocks) {
  std::vector<SingleBlock> result;
  result.reserve(blocks.size());
  for (const auto& block : blocks) result.emplace_back(block.cast<float>());
  return result;
}

/// Chebyshev smoothing on block Jacobi, around a coarse correction. It only has to be approximate,
/// so it works in single precision, which halves the memory traffic and doubles the lanes.
class TwoLevel : public Inverse {
 public:
  TwoLevel(const Operator& matrix, const BlockMatrix& prolongation,
           const Partition& coarse_partition, Inverse& coarse)
      : matrix_(matrix),
        up_(prolongation.slice(matrix.partition().first(), matrix.partition().last()),
            coarse_partition),
        down_(prolongation.transposed(coarse_partition.count())
                  .slice(coarse_partition.first(), coarse_partition.last()),
              matrix.partition()),
        coarse_(coarse),
        entries_(in_single_precision(matrix.rows().blocks)),
        up_entries_(in_single_precision(up_.rows().blocks)),
        down_entries_(in_single_precision(down_.rows().blocks)) {
    const Grounded grounded{matrix.rows(), matrix.partition()};
    for (int row = 0; row < matrix.rows().rows(); ++row)
      grounded.for_each(row, [&](int column, const Block& block) {
        if (column == matrix.partition().first() + row)
          jacobi_.emplace_back(block.inverse().cast<float>());
      });
    top_ = tune("TOP", 1.1) * largest_eigenvalue();
  }

  void apply(const Vectors& loads, Vectors& result) override {
    loads_ = loads.cast<float>();
    x_.resize(loads.rows(), loads.cols());
    spare_.resize(loads.rows(), loads.cols());
    smooth(true);

    matrix_.stream(entries_, x_, [&](int node, int column, const auto& product) {
      residual(node, column, product).store(spare_, node, column);
    });
    Singles coarse_loads(3 * down_.rows().rows(), loads.cols());
    down_.stream(down_entries_, spare_, [&](int node, int column, const auto& sum) {
      sum.store(coarse_loads, node, column);
    });
    Vectors correction;
    coarse_.apply(coarse_loads.cast<double>(), correction);
    up_.stream(up_entries_, Singles(correction.cast<float>()), [&](int node, int column, auto sum) {
      sum.add(1, sum.load(x_, node, column));
      sum.store(x_, node, column);
    });

    smooth(false);
    result = x_.cast<double>();
  }

 private:
  template <typename Values>
  [[nodiscard]] Values residual(int node, int column, const Values& product) const {
    auto rest = Values::load(loads_, node, column);
    rest.add(-1, product);
    return rest;
  }

  /// `to` = `factor` × the diagonal's inverse × `from`.
  void relax(float factor, const Singles& from, Singles& to) const {
    for_each_run(from.cols(), [&](auto width, int column) {
      for (int node = 0; node < std::ssize(jacobi_); ++node) {
        NodeValues<float, width> step{};
        step.add(factor * jacobi_[node], step.load(from, node, column));
        step.store(to, node, column);
      }
    });
  }

  /// The three-term recurrence, which overwrites the iterate before last.
  void smooth(bool from_zero) {
    const double bottom = top_ / tune("RANGE", 10);
    const int degree = tune("DEGREE", 2);
    const double centre = (top_ + bottom) / 2;
    const double radius = (top_ - bottom) / 2;
    double rho = radius / centre;
    if (from_zero) relax(static_cast<float>(1 / centre), loads_, x_);
    for (int step = from_zero ? 1 : 0; step < degree; ++step) {
      const double last_rho = step == 0 ? 0 : std::exchange(rho, 1 / (2 * centre / radius - rho));
      const auto momentum = static_cast<float>(rho * last_rho);
      const auto gain = static_cast<float>(step == 0 ? 1 / centre : 2 * rho / radius);
      const bool has_previous = step > (from_zero ? 1 : 0);
      matrix_.stream(entries_, x_,
                     [&]<typename Values>(int node, int column, const Values& product) {
                       Values next{};
                       next.add(1 + momentum, Values::load(x_, node, column));
                       if (has_previous) next.add(-momentum, Values::load(spare_, node, column));
                       next.add(gain * jacobi_[node], residual(node, column, product));
                       next.store(spare_, node, column);
                     });
      x_.swap(spare_);
    }
  }

  /// Of the Jacobi-preconditioned matrix, by Lanczos's method.
  [[nodiscard]] double largest_eigenvalue() const {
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
      before = product - static_cast<float>(alpha) * v -
               static_cast<float>(step > 0 ? norm : 0) * before;
      before.swap(v);
    }
    return Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(tridiagonal).eigenvalues().maxCoeff();
  }

  const Operator& matrix_;
  Operator up_;
  Operator down_;
  Inverse& coarse_;
  std::vector<SingleBlock> entries_;
  std::vector<SingleBlock> up_entries_;
  std::vector<SingleBlock> down_entries_;
  std::vector<SingleBlock> jacobi_;
  double top_ = 0;  ///< Of the spectrum that is smoothed.
  Singles loads_;
  Singles x_;
  Singles spare_;
};

}  // namespace

std::unique_ptr<Inverse> two_level(const Operator& matrix, const BlockMatrix& prolongation,
                                   const Partition& coarse_partition, Inverse& coarse) {
  return std::make_unique<TwoLevel>(matrix, prolongation, coarse_partition, coarse);
}

}  // namespace fieldcast::fem
