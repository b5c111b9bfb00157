#include "fem/solid/modes/mode_tracking.hpp"

#include <Eigen/Cholesky>

#include "core/heirs.hpp"

namespace fieldcast::fem {
namespace {

std::span<const double> span_of(const Eigen::VectorXd& values) {
  return {values.data(), static_cast<std::size_t>(values.size())};
}

Followed follow_one(const Resemblance& resemblance, int mode, double gap) {
  const auto [first, size] = cluster_around(mode, span_of(resemblance.reference_eigenvalues), gap);
  const Eigen::MatrixXd across = resemblance.across.middleRows(first, size);
  const Eigen::MatrixXd among = resemblance.among_reference.block(first, first, size, size);
  const Eigen::VectorXd shares =
      across.cwiseProduct(Eigen::MatrixXd(among.ldlt().solve(across))).colwise().sum();
  const auto heir = heir_of(mode - first, size, span_of(shares), span_of(resemblance.eigenvalues));
  if (!heir) return {.lost = mode, .beyond = size - shares.sum() > clear_share};
  return {.modes = {*heir}};
}

}  // namespace

Followed follow_modes(const Resemblance& resemblance, std::span<const int> wanted) {
  Followed all;
  for (const int mode : wanted) {
    auto one = follow_one(resemblance, mode, equal_gap);
    if (one.lost && !one.beyond) {
      one = follow_one(resemblance, mode, close_gap);
      all.loosely = true;
    }
    if (one.lost) return one;
    const int heir = one.modes[0];
    const bool single = cluster_around(heir, span_of(resemblance.eigenvalues), equal_gap).size == 1;
    for (std::size_t i = 0; i < all.modes.size(); ++i)
      if (single && all.modes[i] == heir && wanted[i] != mode) return {.lost = mode};
    all.modes.push_back(heir);
  }
  return all;
}

Eigen::VectorXd continuation(const Resemblance& resemblance, int mode, int heir) {
  const auto [first, size] = cluster_around(heir, span_of(resemblance.eigenvalues), equal_gap);
  Eigen::VectorXd mixture = Eigen::VectorXd::Zero(resemblance.eigenvalues.size());
  mixture.segment(first, size) = resemblance.across.row(mode).segment(first, size).normalized();
  return mixture;
}

}  // namespace fieldcast::fem
